"""The lines of the Markdown table."""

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


def shown(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 2 else f"{seconds * 1000:,.{int(seconds < 0.1)}f} ms"


def at_most(times: float, what: str, ours_s: float, peer: str, peer_s: float) -> Row:
    ratio = ours_s / peer_s
    return Row(
        what, shown(ours_s), f"{peer} {shown(peer_s)}", f"{ratio:.2f}", f"≤ {times:g} ×", ratio <= times
    )
