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


def test_error_finds_theta_and_design_keeps_it_or_finds_m():
    best = antiphon.error(NEURON, N=400, M=30, s=2)
    others = antiphon.error(NEURON, N=400, M=30, s=2, theta="0.05..0.5/10")
    assert best.error_upper <= others.error_upper.min()
    plan = antiphon.design(NEURON, M=1000, s=3, error=1e-2, theta=0.1)
    assert plan.theta == 0.1
    assert antiphon.design(NEURON, N=plan.N, s=3, error=1e-2, theta=0.1).M >= 1000


def test_fixed_links_and_the_separate_rule_need_fewer_nodes():
    target = dict(M=1000, s=3, error=1e-2)
    usual, best = antiphon.design(NEURON, **target), antiphon.design(NEURON, **target, links="best")
    assert best.N < usual.N and antiphon.design(NEURON, **target, rule="separate").N < usual.N
    assert antiphon.design(NEURON, **target, links=[best.links]).N.tolist() == [best.N]
    assert antiphon.error(NEURON, N=best.N, M=1000, s=3, links=best.links).error_upper == best.error_upper


def test_describe_gives_the_laws_without_and_with_a_link():
    laws = antiphon.describe(NEURON, s=2, theta=0.25)
    np.testing.assert_allclose([laws.P0, laws.P1], [[0.7, 0.3], [0.1, 0.9]], rtol=1e-14)
