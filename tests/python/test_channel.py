import copy
import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import antiphon

ROWS = [[0.95, 0.05], [0.1, 0.9]]


def dilution(u):
    return np.array([0.5**u, 1 - 0.5**u])


def normal(y, u):
    return math.exp(-2 * (y - u) ** 2) / math.sqrt(math.pi / 2)


def curves(channel):
    return [antiphon.capacity(channel, 6, [0.1, 0.3], rule=rule) for rule in ("efficient", "neuronal")]


MAKERS = {
    "matrix": (lambda: antiphon.channel(ROWS, saturate=True), "or:p0=0.05,p1=0.9"),
    "capped callable": (lambda: antiphon.channel(lambda u: ROWS[u], cap=1), "or:p0=0.05,p1=0.9"),
    "callable": (lambda: antiphon.channel(dilution), "dilution:miss=0.5"),
    "density": (
        lambda: antiphon.density_channel(normal, cap=2, breakpoints=[-6, 8]), "gaussian:sigma=0.5,cap=2"
    ),
    "endless family": (lambda: antiphon.channel("poisson:base=0.5,gain=1"), "poisson:base=0.5,gain=1"),
    "erasure": (lambda: antiphon.channel("erasure:prob=0.1"), "erasure:prob=0.1"),
}


@pytest.mark.parametrize("make, spec", MAKERS.values(), ids=MAKERS)
def test_each_source_agrees_with_its_family_and_survives_pickling(make, spec):
    made = make()
    np.testing.assert_allclose(curves(made), curves(spec), rtol=1e-9)
    for restored in (pickle.loads(pickle.dumps(made)), copy.deepcopy(made)):
        assert np.array_equal(curves(restored), curves(made))
        assert (repr(restored), restored.is_continuous) == (repr(made), made.is_continuous)


@pytest.mark.parametrize("source, options", [
    ("or:p0=0.05,p1=0.9", {}), ("erasure:prob=0.1", {}), (ROWS, {"saturate": True}), (dilution, {}),
])
def test_values_matter_and_survive_pickling(source, options):
    plain = antiphon.channel(source, **options)
    signed = pickle.loads(pickle.dumps(antiphon.channel(source, values=[-1, 1], **options)))
    assert signed.values[:2].tolist() == [-1, 1] and "-1" in repr(signed)
    assert np.array_equal(curves(signed), curves(plain.with_values([-1, 1])))
    assert not np.allclose(curves(signed)[1], curves(plain)[1])


@pytest.mark.parametrize("family, parameters, spec", [
    ("or", dict(p1=np.float64(0.9), p0=np.array(0.1 + 0.2)), "or:p0=0.30000000000000004,p1=0.9"),
    ("threshold", dict(level=10**18 - 1), "threshold:level=999999999999999999"),
    ("poisson", dict(base=1, gain=np.float32(0.5), cap=3.0), "poisson:base=1,gain=0.5,cap=3"),
    ("binary", dict(p2=1, p0=0, p1=0.5), "binary:0,0.5,1"),
])
def test_a_family_takes_its_parameters_as_keywords(family, parameters, spec):
    made = antiphon.channel(family, **parameters)
    assert (made.name, made.family) == (spec, family)
    assert antiphon.channel(made.family, **made.parameters).name == spec
    assert pickle.loads(pickle.dumps(made)).name == spec


def test_a_file_is_not_read_again_after_pickling(tmp_path):
    path = tmp_path / "neuron é.csv"
    path.write_text("u,0,1\n0,95,5\n1,10,90\n")
    made = [antiphon.channel(source, saturate=True) for source in (path, str(path))]
    made.append(antiphon.channel(ROWS, saturate=True, trials=100))
    saved = pickle.dumps(made)
    path.unlink()
    first, *others = (antiphon.table(each, s=3, theta=0.2) for each in pickle.loads(saved))
    assert first.efficient_debiased < first.efficient
    assert [other.efficient_debiased for other in others] == pytest.approx([first.efficient_debiased] * 2)


def test_channels_that_the_first_release_pickled_still_load():
    stored = pickle.loads((Path(__file__).parent / "channels-v1.pickle").read_bytes())
    assert [each.name for each in stored] == ["or:p0=0.05,p1=0.9", "erasure:prob=0.25", "lab"]
    assert stored[0].parameters == {"p0": 0.05, "p1": 0.9}
    assert stored[1].values.tolist() == [-1, 1, 0]
    assert stored[2].row(9).probabilities.tolist() == [0.5, 0.5]


def test_rows_and_properties():
    neuron = antiphon.channel("threshold:level=2,p0=0.25")
    assert [each.tolist() for each in neuron.row(1)] == [[0, 1], [0.75, 0.25]]
    assert neuron.row(1e6).probabilities[-1] == 1
    assert (neuron.last_row, neuron.is_continuous) == (2, False)
    assert antiphon.channel("adder").last_row is None
    assert repr(neuron) == f"<antiphon.Channel {neuron.name}>"


@pytest.mark.parametrize("call, message", [
    (lambda: antiphon.channel("treshold:level=2"), "threshold"),
    (lambda: antiphon.channel("no/such/file.csv"), "file.csv"),
    (lambda: antiphon.channel([[0.5, 0.6]]), "1.1"),
    (lambda: antiphon.channel([0.5, 0.5]), "shape"),
    (lambda: antiphon.channel("or", cap=3), "cap"),
    (lambda: antiphon.channel("bsc", flips=0.1), "flip"),
    (lambda: antiphon.channel("or:p0=0.1", p1=0.9), "not both"),
    (lambda: antiphon.channel("or", p0=0.1, saturate=True), "saturate"),
    (lambda: antiphon.channel({"u": [0, 1], "y": [0, 1, 1]}), "differ in length"),
    (lambda: antiphon.channel("or", values=[1, 2, 3]), "values"),
    (lambda: antiphon.channel(dilution, cap=1.5), "cap = 1.5"),
    (lambda: antiphon.channel("or").row(-1), "-1"),
    (lambda: antiphon.capacity(ROWS, 2, 0.5), "saturate"),
    (lambda: antiphon.capacity(lambda u: [0.5, math.nan], 2, 0.5), "nan"),
    (lambda: antiphon.density_channel(normal, cap=1, breakpoints=[0, 1]), "integra"),
])
def test_bad_channels_raise_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


class Mine(Exception):
    pass


@pytest.mark.parametrize("threads", [1, 2])
def test_a_callable_may_throw_and_the_channel_still_works(threads):
    def row(u):
        if u > 500:
            raise Mine(u)
        return [1 / (u + 1), u / (u + 1)]

    channel = antiphon.channel(row)
    with pytest.raises(Mine):
        antiphon.capacity(channel, 10_000, np.linspace(0, 0.1, 100_000), threads=threads)
    assert antiphon.capacity(channel, 1, 0.5) == pytest.approx(antiphon.capacity("binary:0,0.5", 1, 0.5))


def test_a_density_may_throw_or_return_nonsense():
    def throws(y, u):
        raise Mine

    with pytest.raises(Mine):
        antiphon.density_channel(throws, cap=1, breakpoints=[0, 1])
    with pytest.raises(TypeError):
        antiphon.density_channel(lambda y, u: None, cap=1, breakpoints=[0, 1])
    with pytest.raises(TypeError):
        antiphon.channel(lambda u: "rows", cap=1)


def test_the_labels_of_a_data_frame_count():
    made = antiphon.channel(pd.DataFrame(ROWS[::-1], index=[1, 0], columns=[-1, 1]))
    assert made.row(0).probabilities.tolist() == ROWS[0] and made.values.tolist() == [-1, 1]
    assert antiphon.channel(pd.DataFrame(ROWS)).row(1).probabilities.tolist() == ROWS[1]
    with pytest.raises(ValueError, match="^DataFrame.* transpose=True"):
        antiphon.channel(pd.DataFrame(ROWS, columns=["u=0", "u=1"]))


def test_trials_in_a_data_frame_are_counted():
    trials = pd.DataFrame({"u": [1, 0, 0, 1, 1, 0, 0], "y": [1, 0, 1, 1, 0, 0, 0]}, index=range(20, 13, -1))
    for frame in (trials, pd.crosstab(trials.u, trials.y), trials.value_counts()):
        assert antiphon.describe(frame)["count"].tolist() == [3, 1, 1, 2]


LAB = {
    "cell": ["a"] * 4 + ["b"] * 4,
    "dose": ["none", "none", "high", "high"] * 2,
    "spikes": [0, 1, 1, 1, 0, 0, 1, 0],
}


@pytest.mark.parametrize("kind", ["dictionary", "frame", "categories", "records", "file"])
def test_the_reading_options(kind, tmp_path):
    frame = pd.DataFrame(LAB, index=range(30, 22, -1))
    frame.to_csv(tmp_path / "lab.csv", index=False)
    source = {"dictionary": LAB, "frame": frame, "categories": frame.astype("category"),
              "records": frame.to_records(index=False), "file": tmp_path / "lab.csv"}[kind]
    reading = dict(input="dose", response=3, levels=["none", "high"])
    first, second = antiphon.channel(source, by="cell", **reading)
    assert first.name.endswith("[cell=a]")
    assert [each.row(1).probabilities.tolist() for each in (first, second)] == [[0, 1], [0.5, 0.5]]
    assert antiphon.channel(source, by="none", **reading).row(1).probabilities.tolist() == [0.25, 0.75]
    found = antiphon.table(source, s=3, theta=0.2, by="cell", saturate=True, **reading)
    assert found.channel.tolist() == [first.name, second.name]
    with pytest.raises(ValueError, match="by"):
        antiphon.channel(source, **reading)


def test_dates_can_tell_channels_apart():
    frame = pd.DataFrame(LAB).assign(cell=pd.to_datetime(["2020-03-01"] * 4 + ["2020-02-01"] * 4))
    made = antiphon.channel(frame, input="dose", levels="none,high", by="cell")
    assert [each.name.rpartition("[")[2] for each in made] == ["cell=2020-03-01]", "cell=2020-02-01]"]


def test_a_bare_array_may_hold_counts():
    made = antiphon.channel(np.array([[9, 3], [1, 27]], np.uint8), cells="counts", transpose=True)
    assert antiphon.describe(made)["count"].tolist() == [9, 1, 3, 27]


def test_a_column_for_each_trial_is_not_taken_for_counts():
    trials = pd.DataFrame({"u": [0, 0, 0, 1, 1, 1], "trial": [0, 1, 2] * 2, "y": [0, 1, 1, 2, 2, 1]})
    pivot = trials.pivot(index="u", columns="trial", values="y")
    with pytest.raises(ValueError, match="cells"):
        antiphon.channel(pivot)
    assert antiphon.describe(pivot, cells="responses")["count"].tolist() == [1, 2, 0, 0, 1, 2]


def test_single_precision_means_the_decimals_that_it_shows():
    rows = [[0.1, 0.9], [0.3, 0.7]]
    made = antiphon.channel(pd.DataFrame(rows, dtype=np.float32))
    np.testing.assert_allclose([made.row(u).probabilities for u in (0, 1)], rows, rtol=1e-15)
    assert antiphon.channel({"u": [0, 0, 1], "y": np.float32([0, 0.1, 0.1])}).values.tolist() == [0, 0.1]


def test_a_frame_may_have_numbers_as_headings_and_anything_in_other_columns():
    frame = pd.DataFrame({0: [0, 0, 1], 1: [0, 1, 1], "spike_times": [np.ones(n) for n in (0, 2, 3)]})
    assert antiphon.channel(frame, input=0, response=1).row(1).probabilities.tolist() == [0, 1]


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, iter])
def test_any_list_of_channels(kind):
    assert antiphon.table(kind(["or", "adder"]), 1, 0.3).channel.tolist() == ["or", "adder"]


def test_numbers_in_a_table_stay_exact():
    y = [0.1 + 0.2, 0.3, 1 / 3]
    assert antiphon.channel({"u": [0, 0, 1], "y": y}).values.tolist() == sorted(y)


@pytest.mark.parametrize("source", [ROWS, np.array(ROWS), lambda u: ROWS[min(u, 1)]])
def test_tables_take_whatever_makes_a_channel(source):
    wanted = antiphon.capacity("or:p0=0.05,p1=0.9", 1, 0.3)
    assert antiphon.table(source, 1, 0.3).efficient == pytest.approx(wanted, rel=1e-12)


def test_a_result_names_the_values_of_its_channel():
    signed = antiphon.channel("or:p0=0.05,p1=0.9", values=[-1, 1])
    runs = antiphon.simulate(signed, N=100, M=50, s=2, theta=0.2, trials=2000)
    assert runs["values"].tolist() == ["-1,1"]
    assert antiphon.check(runs).verdict == "consistent"
