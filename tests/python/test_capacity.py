"""The way from Python's values to the library and back. The mathematics has its own tests in C++."""
import math

import numpy as np
import pandas as pd
import pytest

import antiphon

NEURON = antiphon.channel("or:p0=0.05,p1=0.9")


def entropy(p):
    return -p * np.log(p) - (1 - p) * np.log1p(-p)


def noisy_or(silent):
    return entropy(0.9 - 0.85 * silent) - silent * entropy(0.05) - (1 - silent) * entropy(0.9)


def at(s, theta):
    return noisy_or((1 - np.asarray(theta, float)) ** np.asarray(s, float))


@pytest.mark.parametrize("s", [10, 10.0, np.int64(10), np.uint8(10), np.float32(10), np.array(10)])
@pytest.mark.parametrize("theta", [0.25, np.float64(0.25), np.float32(0.25), np.array(0.25)])
def test_scalars_give_a_float(s, theta):
    value = antiphon.capacity(NEURON, s, theta)
    assert type(value) is float
    assert value == pytest.approx(at(10, 0.25), rel=1e-12)


GRID = np.arange(1, 13).reshape(3, 4) / 64
READ_ONLY = np.frombuffer(GRID.tobytes())
UNALIGNED = np.frombuffer(b" " + GRID.tobytes(), offset=1)


@pytest.mark.parametrize("theta", [
    GRID, GRID.T, GRID[:, ::2], GRID[0, ::-1], GRID.astype(np.float32), GRID.astype(">f8"),
    GRID.astype(object), GRID.tolist(), tuple(GRID[0]), pd.Series(GRID[0]), READ_ONLY, UNALIGNED,
    GRID[:1, :1], GRID[:0], [],
])
def test_any_array_of_theta_keeps_its_shape(theta):
    values = antiphon.capacity(NEURON, s=7, theta=theta)
    assert values.shape == np.shape(theta) and values.dtype == np.float64
    np.testing.assert_allclose(values, at(7, theta), rtol=1e-12)


@pytest.mark.parametrize("s", [
    [1, 2, 3, 4], range(1, 5), np.arange(1.0, 5), np.arange(1, 9, 2), np.arange(1, 9)[::2], [1, 2.0, 3, 4],
    np.arange(1, 5, dtype=np.int32), np.arange(1, 5, dtype=np.uint64), pd.Series([1, 2, 3, 4]),
    [[1], [2], [3]], np.array([5]), np.arange(1, 9).reshape(2, 1, 4), np.ones((0, 1, 1), int),
])
@pytest.mark.parametrize("theta", [0.125, GRID[0], GRID, GRID[:, :1]])
def test_s_broadcasts_against_theta(s, theta):
    values = antiphon.capacity(NEURON, s=s, theta=theta)
    assert values.shape == at(s, theta).shape
    np.testing.assert_allclose(values, at(s, theta), rtol=1e-12)


def test_lam_serves_finite_s_and_the_limit_together():
    lam = np.array([0.5, 1.5])
    values = antiphon.capacity(NEURON, s=[[2], [100], [math.inf]], lam=lam)
    expected = [at(2, lam / 2), at(100, lam / 100), noisy_or(np.exp(-lam))]
    np.testing.assert_allclose(values, expected, rtol=1e-12)


@pytest.mark.parametrize("wrap", [lambda s: s, lambda s: [s], lambda s: np.array([s]), lambda s: [s, 2.0]])
def test_large_s_is_not_rounded(wrap):
    # As a double, 1e18 + 1 would be the largest s that is allowed.
    assert np.ravel(antiphon.capacity(NEURON, wrap(10**18), lam=1))[0] == pytest.approx(noisy_or(1 / math.e))
    with pytest.raises(ValueError, match="1000000000000000001"):
        antiphon.capacity(NEURON, s=wrap(10**18 + 1), lam=1)


def test_rules_units_and_specs():
    assert antiphon.capacity("or", s=1, theta=0.5, unit="bits") == pytest.approx(1, rel=1e-14)
    assert antiphon.capacity("or", s=1, theta=0.3, rule="neuronal") == pytest.approx(-0.3 * math.log(0.3))
    assert antiphon.capacity("or", 1, 0.3, rule="separate") == pytest.approx(entropy(0.3))


def test_threads_do_not_change_the_answer():
    theta = np.random.default_rng(1).random(200_000)
    assert np.array_equal(antiphon.capacity(NEURON, 5, theta), antiphon.capacity(NEURON, 5, theta, threads=2))


@pytest.mark.parametrize("arguments, message", [
    (dict(s=10, theta=1.5), "1.5"),
    (dict(s=10, theta=[0.5, math.nan]), "nan"),
    (dict(s=0, theta=0.5), "s = 0"),
    (dict(s=0, lam=0.5), "s = 0"),
    (dict(s=2.5, theta=0.5), "2.5"),
    (dict(s=np.array([1, math.nan]), theta=0.5), "nan"),
    (dict(s=-math.inf, lam=1), "-inf"),
    (dict(s=10**30, theta=0.5), "limit"),
    (dict(s=math.inf, theta=0.5), "needs lam"),
    (dict(s=2, lam=3), "lam = 3"),
    (dict(s=2), "theta or lam"),
    (dict(s=2, theta=0.5, lam=1), "theta or lam"),
    (dict(s=[1, 2], theta=[0.1, 0.2, 0.3]), "broadcast"),
    (dict(s=2, theta=0.5, rule="eficient"), "efficient"),
    (dict(s=2, theta=0.5, unit="bytes"), "bits"),
    (dict(s=2, theta=[0.5], threads=-1), "threads"),
])
def test_bad_values_raise_value_error(arguments, message):
    with pytest.raises(ValueError, match=message):
        antiphon.capacity(NEURON, **arguments)


@pytest.mark.parametrize("s, theta", [(2, "0.5"), (2, 0.5j), (2, [0.5, None]), (None, 0.5), ("2", 0.5)])
def test_other_types_raise_type_error(s, theta):
    with pytest.raises(TypeError):
        antiphon.capacity(NEURON, s, theta)


def test_a_request_past_a_limit_has_its_own_exception():
    with pytest.raises(antiphon.LimitExceeded, match="limit"):
        antiphon.capacity("adder", s=math.inf, lam=1e17)


def test_neuronal_supremum_gives_z():
    top = antiphon.neuronal_supremum("bsc:flip=0.1", s=1, theta=0.5)
    assert top == pytest.approx((antiphon.capacity("bsc:flip=0.1", 1, 0.5, rule="neuronal"), 9), rel=1e-7)
    assert antiphon.neuronal_supremum("or", s=math.inf, lam=1).capacity > 0
    assert antiphon.neuronal_supremum("or", s=1, lam=0.5).z == math.inf
