"""Says what the neural models in a summary were pretrained on, since their scores depend on it."""

from analytics.evaluation.summary import Summary
from core.text.plain import counted

_SOURCES = {
    "shipped": "srsweb’s small weights, trained on simulated learners and five public logs",
    "simulated": "srsweb’s small weights, trained on simulated learners alone",
    "site": "this site’s own weights",
}


def provenance_lines(summary: Summary) -> list[str]:
    models: dict[tuple[str, int], list[str]] = {}
    for standing in summary.standings:
        for use in standing.weights.items():
            models.setdefault(use, []).append(standing.model.title)
    if not models:
        return []
    lines = [
        "† Pretrained on other learners. The published networks learnt from 100 to "
        "5,000 real users, so these are different contestants."
    ]
    for (source, count), titles in models.items():
        for_whom = f", for {counted(count, 'learner')}" if summary.learners > 1 else ""
        lines.append(
            f"{', '.join(sorted(titles))}{for_whom}: {_SOURCES.get(source, f'the weights in {source}')}."
        )
    return lines
