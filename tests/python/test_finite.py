import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import antiphon

NEURON = "or:p0=0.1,p1=0.9"


def test_node_errors_are_binomial_tails():
    d = np.arange(5, 55)
    result = antiphon.error(NEURON, N=60, M=30, s=1, theta=0.4, threshold=d)
    np.testing.assert_allclose(result.miss, binom.cdf(d - 1, 60, 0.4 * 0.9), rtol=1e-11)
    np.testing.assert_allclose(result.false_alarm, binom.sf(d - 1, 60, 0.4 * 0.42), rtol=1e-11)
    assert np.array_equal(result.error_lower, result.error_upper)


def test_one_setting_gives_scalars_and_the_best_threshold():
    sweep = pd.DataFrame(antiphon.error(NEURON, N=60, M=30, s=1, theta=0.4, threshold=range(61)))
    best = antiphon.error(NEURON, N=60, M=30, s=1, theta=0.4, unit="bits")
    assert best.threshold == sweep.threshold[sweep.error_upper.idxmin()]
    assert best.rate_bits == pytest.approx(np.log2(30) / 60, rel=1e-14)


def test_values_that_only_scale_the_outputs_scale_the_threshold():
    plain = antiphon.error(NEURON, N=200, M=30, s=3, theta=0.2)
    scaled = antiphon.error(NEURON, N=200, M=30, s=3, theta=0.2, values=[0, 0.1])
    assert scaled.threshold == plain.threshold / 10
    assert scaled.error_upper == plain.error_upper


def test_a_design_can_be_checked_with_error():
    plan = antiphon.design(NEURON, M=1000, s=3, error=1e-2, steps=5)
    found = antiphon.error(NEURON, N=plan.N, M=1000, s=3, theta=plan.theta, threshold=plan.threshold, steps=5)
    assert found.error_upper == plan.error_upper <= 1e-2
    assert plan.asymptotic_N < plan.N


def test_an_unreachable_target_is_an_error():
    with pytest.raises(ValueError, match="no N can meet"):
        antiphon.design("binary:0.5", M=100, s=2, error=1e-2)
