"""A masked element is missing. Whatever lies beneath the mask is never used."""
import math

import numpy as np
import pandas as pd
import pytest

import antiphon

NEURON = antiphon.channel("or", p0=0.05, p1=0.9)
THETA = np.ma.array([0.1, 7, 0.3], mask=[0, 1, 0])
ROWS = np.ma.array([[0.95, 0.05], [0.1, 0.9]], mask=[[0, 0], [0, 1]])


@pytest.mark.parametrize("theta", [THETA, list(THETA), pd.Series([0.1, pd.NA, 0.3], dtype="Float64")])
def test_a_masked_point_has_a_masked_capacity(theta):
    found = antiphon.capacity(NEURON, 3, theta)
    assert found.mask.tolist() == [False, True, False] and math.isnan(np.asarray(found)[1])
    assert np.array_equal(found.compressed(), antiphon.capacity(NEURON, 3, [0.1, 0.3]))


def test_masks_broadcast_with_their_points():
    s = np.ma.array([[2], [-1]], mask=[[0], [1]])
    assert antiphon.capacity(NEURON, s, THETA).mask.tolist() == [[False, True, False], [True] * 3]
    assert antiphon.capacity(NEURON, 2, [THETA, THETA[::-1]]).mask.sum() == 2
    assert antiphon.capacity(NEURON, 2, THETA, rule=["efficient", "winner"]).mask[:, 1].all()
    assert antiphon.capacity(NEURON, 2, np.ma.masked_all(2)).mask.all()
    assert antiphon.hopfield_overlap(THETA).mask.tolist() == [False, True, False]
    assert antiphon.kanerva_activation(8, s).tolist() == [[pytest.approx(37 / 256)], [None]]


def test_one_masked_point_gives_nan():
    assert math.isnan(antiphon.capacity(NEURON, 3, THETA[1]))
    assert math.isnan(antiphon.capacity(NEURON, np.ma.array(3, mask=True), 0.1))
    assert np.isnan(antiphon.neuronal_supremum(NEURON, 3, np.ma.masked)).all()


def test_an_array_that_masks_nothing_is_an_ordinary_one():
    assert antiphon.capacity(NEURON, 3, np.ma.array([0.1])).tolist() == [antiphon.capacity(NEURON, 3, 0.1)]


def test_a_masked_point_of_a_table_has_an_empty_row():
    found = antiphon.table(NEURON, s=3, lam=THETA)
    np.testing.assert_array_equal(found.efficient, np.asarray(antiphon.capacity(NEURON, 3, lam=THETA)))
    s = np.ma.array([[1, 0], [0, 5]], mask=[[0, 1], [1, 0]])
    best = antiphon.optimum(NEURON, s)
    assert np.array_equal(np.isnan(best.capacity), s.mask)
    assert best.status.tolist() == [["ok", ""], ["", "ok"]] and best.ties[0, 1] == ()


def test_a_product_of_lists_says_what_it_leaves_out():
    with pytest.warns(UserWarning, match="1 masked values of theta"):
        assert antiphon.table(NEURON, s=[2, 3], theta=THETA).theta.tolist() == [0.1, 0.3] * 2


def test_a_masked_part_of_a_cue_is_missing():
    traces = np.random.default_rng(0).choice([-1, 1], (2, 100))
    # Beneath the mask lies the other trace.
    cue = np.ma.array([*traces[0, :30], *traces[1, 30:]], mask=np.arange(100) >= 30)
    assert np.array_equal(antiphon.HopfieldMemory(traces).recall(cue.data).outputs, traces[1])
    assert np.array_equal(antiphon.HopfieldMemory(traces).recall(cue).outputs, traces[0])
    assert np.array_equal(antiphon.HopfieldMemory(traces).recall([cue, cue]).outputs[1], traces[0])
    memory = antiphon.TwoPhaseMemory([[1, 0, 0], [0, 1, 1]])
    assert memory.recall(np.ma.array([1, 1, 1], mask=[0, 1, 1])).outputs.tolist() == [1, 0, 0]


def test_a_masked_response_leaves_its_trial_out():
    y = np.ma.array([0, 1, 1, 1, 0, 1], mask=[0, 1, 0, 0, 1, 0])
    for source, cells in [({"u": [0, 0, 0, 1, 1, 1], "y": y}, None), (y.reshape(2, 3), "responses")]:
        with pytest.warns(UserWarning, match="2 trials"):
            assert antiphon.describe(source, cells=cells)["count"].tolist() == [1, 1, 0, 2]


RUN = dict(N=400, M=50, s=4, theta=0.09, threshold=22, trials=1000)


@pytest.mark.parametrize("call", [
    lambda: antiphon.channel(ROWS),
    lambda: antiphon.channel(list(ROWS)),
    lambda: antiphon.channel(np.ma.array([[9, 1], [2, 8]], mask=ROWS.mask), cells="counts"),
    lambda: antiphon.channel({"u": [0, 1], 0: [9, 2], 1: np.ma.array([1, 8], mask=[0, 1])}),
    lambda: antiphon.channel(ROWS.data, trials=np.ma.array([100, 100], mask=[0, 1])),
    lambda: antiphon.channel(lambda u: ROWS[u], cap=1),
    lambda: antiphon.channel("or", values=ROWS[1]),
    lambda: antiphon.channel("or", p0=np.ma.masked),
    lambda: antiphon.density_channel(lambda y, u: np.ma.masked, cap=1, breakpoints=[0, 1]),
    lambda: antiphon.table("or", s=2, theta=np.ma.masked),
    lambda: antiphon.table("or", s=2, theta=0.1, values=ROWS[1]),
    lambda: antiphon.simulate("or", s=1, matrix=ROWS > 0.5),
    lambda: antiphon.simulate("or", s=1, matrix={"Pool 1": [1, 0], "Pool 2": ROWS[1] > 0.5}),
    lambda: antiphon.mutual_information("or", ROWS[1]),
    lambda: antiphon.mutual_information("or", ROWS[0], np.ma.array([0, 1], mask=[0, 1])),
    lambda: antiphon.shannon_capacity("or", np.ma.array(3, mask=True)),
    lambda: antiphon.TwoPhaseMemory(ROWS > 0.5),
    lambda: antiphon.HopfieldMemory(np.sign(ROWS)),
    lambda: antiphon.KanervaMemory([[1, -1]], 10).recall(np.sign(ROWS)),
])
def test_a_mask_that_has_no_meaning_is_refused(call):
    with pytest.raises(ValueError, match="masked"):
        call()


def test_a_masked_count_is_refused():
    with pytest.raises(ValueError, match="errors"):
        antiphon.check({**RUN, "errors": np.ma.array([5, 6], mask=[0, 1])}, NEURON)
    with pytest.raises(ValueError, match="count"):
        antiphon.channel({"u": [0, 0, 1, 1], "y": [0, 1, 0, 1], "count": np.ma.masked_equal([9, 1, 2, 8], 2)})
