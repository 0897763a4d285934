import numpy as np
import pytest
from pytest import approx
from scipy import stats

from analytics.evaluation.distributions import signed_rank_p_value, t_limit


@pytest.mark.parametrize("degrees_of_freedom", [1, 2, 3, 10, 45, 4000])
@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.999])
def test_the_t_limit_equals_scipys(degrees_of_freedom, confidence):
    expected = stats.t.ppf((1 + confidence) / 2, degrees_of_freedom)
    assert t_limit(degrees_of_freedom, confidence) == approx(expected, rel=1e-6)


@pytest.mark.parametrize(("size", "has_ties"), [(2, False), (6, False), (30, False), (9, True), (80, True)])
def test_the_signed_rank_test_equals_scipys(size, has_ties):
    random = np.random.default_rng(size)
    for shift in (0, 0.5, 5):
        differences = random.normal(shift, 1, size)
        differences = np.ceil(differences) - 0.5 if has_ties else differences
        assert signed_rank_p_value(differences) == approx(stats.wilcoxon(differences).pvalue, abs=1e-12)
