"""Formats benchmark results as rows of a Markdown table."""

from typing import NamedTuple

HEADER = "| What | Measured | Peer | Ratio | Target | |\n|---|--:|--:|--:|---|---|"


class Row(NamedTuple):
    what: str
    measured: str
    peer: str
    ratio: str
    target: str
    is_met: bool

    def __str__(self) -> str:
        return f"| {' | '.join(self[:-1])} | {'met' if self.is_met else '**missed**'} |"


def format_seconds(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 2 else f"{seconds * 1000:,.{int(seconds < 0.1)}f} ms"


def ratio_row(max_ratio: float, what: str, ours_s: float, peer: str, peer_s: float) -> Row:
    """Return a row whose target is met if `ours_s` is at most `max_ratio` times `peer_s`."""
    ratio = ours_s / peer_s
    return Row(
        what,
        format_seconds(ours_s),
        f"{peer} {format_seconds(peer_s)}",
        f"{ratio:.2f}",
        f"≤ {max_ratio:g} ×",
        ratio <= max_ratio,
    )
