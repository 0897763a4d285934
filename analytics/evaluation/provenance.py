"""Describes the data on which a summary's neural models were pretrained, since it affects their scores."""

from analytics.evaluation.summary import Summary
from core.text.plain import counted

_SOURCES = {
    "shipped": "srsweb’s small weights, trained on simulated learners and five public logs",
    "simulated": "srsweb’s small weights, trained on simulated learners alone",
    "site": "this site’s own weights",
}


def provenance_lines(summary: Summary) -> list[str]:
    models: dict[tuple[str, int], list[str]] = {}
    for result in summary.standings:
        for use in result.weights.items():
            models.setdefault(use, []).append(result.model.title)
    if not models:
        return []
    lines = [
        "† Pretrained on other learners. The published networks learnt from 100 to "
        "5,000 real users, so their published scores do not apply to these."
    ]
    for (source, count), titles in models.items():
        for_whom = f", for {counted(count, 'learner')}" if summary.learners > 1 else ""
        lines.append(
            f"{', '.join(sorted(titles))}{for_whom}: {_SOURCES.get(source, f'the weights in {source}')}."
        )
    return lines
