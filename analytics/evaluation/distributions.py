"""Two functions of statistics that pages need. Importing SciPy for them would take a web process 60 MB."""

from functools import lru_cache
from math import pi, sqrt, tan
from statistics import NormalDist

import numpy as np

from scheduling.memory.history import Floats

_MAX_EXACT_SAMPLE = 50


@lru_cache(maxsize=1000)
def t_limit(degrees_of_freedom: int, confidence: float) -> float:
    """Return the t for which Student's distribution lies between −t and t with this probability."""
    # With t = √n · tan θ, the density of θ is proportional to cos θ to the power n − 1.
    angles = np.linspace(0, min(pi / 2, 9 / sqrt(degrees_of_freedom)), 20_001)
    density = np.cos((angles[1:] + angles[:-1]) / 2) ** (degrees_of_freedom - 1)
    shares = np.cumsum(np.append(0, density)) / density.sum()
    return sqrt(degrees_of_freedom) * tan(np.interp(confidence, shares, angles))


def signed_rank_p_value(differences: Floats) -> float:
    """Return the two-sided p-value of Wilcoxon's signed-rank test. No difference may be 0."""
    _, size_rank, tied = np.unique(abs(differences), return_inverse=True, return_counts=True)
    ranks = (2 * np.cumsum(tied) - tied + 1)[size_rank]  # They are doubled, so that a tie has a whole rank.
    smaller_sum = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    if len(ranks) > _MAX_EXACT_SAMPLE:
        return 2 * NormalDist(ranks.sum() / 2, sqrt((ranks**2).sum()) / 2).cdf(smaller_sum)
    ways = np.zeros(smaller_sum + 1)  # This counts the choices of signs that give each sum.
    ways[0] = 1
    for rank in ranks:
        ways[rank:] += ways[:-rank].copy()
    return min(1.0, 2 * float(ways.sum()) / 2.0 ** len(ranks))
