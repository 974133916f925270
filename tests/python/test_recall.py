import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import antiphon


@pytest.fixture
def signs():
    return np.random.default_rng(0).choice([-1, 1], (8, 300))


def test_recall_gives_a_table_or_scalars():
    table = antiphon.recall("bsc:flip=0.1", "hopfield", N=400, M=[10, 120], trials=50, seed=1)
    frame = pd.DataFrame(table)
    assert list(frame["M"]) == [10, 120]
    assert frame["overlap"][0] == 1 and frame["overlap"][1] < 0.6
    one = antiphon.recall("bsc:flip=0.2", "two-phase", 40, 20, rule="winner", trials=1e4)
    assert abs(one.error - one.predicted_error) < 4 * math.sqrt(one.predicted_error / 1e4)


@pytest.mark.parametrize("memory", [antiphon.HopfieldMemory, antiphon.KanervaMemory])
def test_own_patterns_come_back_in_the_shape_of_the_cues(memory, signs):
    cues = signs.astype(float)
    cues[:, :15] *= -1
    stored = memory(np.asfortranarray(signs))
    recalled = stored.recall(cues.reshape(2, 4, 300), threads=2)
    assert np.array_equal(recalled.outputs, signs.reshape(2, 4, 300))
    assert recalled.passes.shape == (2, 4) and recalled.settled.all()
    assert np.array_equal(stored.recall(list(cues[3])).outputs, signs[3])
    assert not stored.recall(cues[3], passes=1).settled
    assert stored.recall(cues[:0]).outputs.shape == (0, 300)


@pytest.mark.parametrize("make", [
    antiphon.HopfieldMemory,
    lambda traces: antiphon.TwoPhaseMemory(traces > 0),
    lambda traces: antiphon.KanervaMemory(traces, 300, seed=7),
])
def test_memories_can_be_pickled(make, signs):
    traces, cues = signs[:5, :29].copy(), np.random.default_rng(1).choice([-1, 1], (50, 29))
    memory = make(traces)
    traces[:] = 1
    restored = pickle.loads(pickle.dumps(memory))
    assert np.array_equal(restored.recall(cues).outputs, memory.recall(cues).outputs)
    assert "5 traces of length 29" in repr(restored)


def test_the_default_seed_is_one(signs):
    assert antiphon.recall("bsc:flip=0.1", "hopfield", 30, 3, trials=2).seed == 1
    usual, one = antiphon.KanervaMemory(signs, 10), antiphon.KanervaMemory(signs, 10, seed=1)
    assert np.array_equal(usual.addresses(), one.addresses())


def test_two_phase_takes_its_rule_from_its_arguments():
    memory = antiphon.TwoPhaseMemory([[True, True, False], [True, False, False]])
    assert list(memory.recall([1, 0.1, np.nan]).outputs) == [1, 1, 0]
    assert list(memory.recall([1, 0.1, 0], d=1).outputs) == [2, 1, 0]
    assert list(memory.recall([1, 0.1, 0], channel="gaussian:sigma=1").outputs) == [1, 0, 0]


def test_kanerva_tests_a_cue_by_its_addresses(signs):
    memory = antiphon.KanervaMemory(signs, 2000, radius=135, seed=5)
    near = (memory.addresses()[:, None] != signs).sum(axis=2) <= memory.radius
    assert np.array_equal(memory.coincidences(signs[2]), (near & near[:, [2]]).mean(axis=0))
    assert list(memory.test(signs[2], near[:, 2].mean() / 2)) == [2]


@pytest.mark.parametrize("bad", [0.5, 257, np.nan, 2])
def test_a_bad_component_is_never_cast_to_a_good_one(bad, signs):
    with pytest.raises(ValueError, match=str(bad)):
        antiphon.HopfieldMemory(signs).recall([bad] + [1] * 299)


def test_bad_shapes_and_sizes_are_refused(signs):
    with pytest.raises(ValueError, match="matrix"):
        antiphon.HopfieldMemory(signs[0])
    with pytest.raises(ValueError, match="8 components"):
        antiphon.HopfieldMemory(signs).recall(signs.T)
    with pytest.raises(ValueError, match="one number"):
        antiphon.HopfieldMemory(signs).recall(1)
    with pytest.raises(antiphon.LimitExceeded):
        antiphon.KanervaMemory(signs, 1e9)


def test_closed_forms_broadcast():
    radii = np.arange(90, 140)
    assert np.allclose(antiphon.kanerva_activation(256, radii), binom.cdf(radii, 256, 0.5), 1e-11, 0)
    assert antiphon.kanerva_coincidence([[256], [300]], 120, [0, 10, 20]).shape == (2, 3)
    assert antiphon.kanerva_radius(1000, 1e4, 1e6) == 447
    assert antiphon.kanerva_limiting_rate(0) == pytest.approx(math.log(2), rel=1e-14)
    assert list(antiphon.hopfield_overlap([0, antiphon.hopfield_critical_load() + 1e-9])) == [1, 0]
    assert antiphon.hopfield_bit_error(101, 11) == pytest.approx(binom.cdf(449, 1000, 0.5), rel=1e-11)
    assert antiphon.hopfield_exact_recall_load(1000) == pytest.approx(0.5 / math.log(1000), rel=1e-14)
