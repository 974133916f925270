import io
import math
import os
import pickle
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import antiphon

SPEC = "or:p0=0.05,p1=0.9"


def program(line):
    done = subprocess.run([os.environ["ANTIPHON"], *line.split()], capture_output=True, text=True, check=True)
    return done.stdout


def test_a_table_is_the_program_s():
    ours = antiphon.table([SPEC, "bsc:flip=0..0.5/3"], s=[1, 5, math.inf], lam="0.1..0.9/3", unit="bits")
    line = f"table -c {SPEC} -c bsc:flip=0..0.5/3 -s 1,5,inf --lambda 0.1..0.9/3 --unit bits --format csv"
    theirs = pd.read_csv(io.StringIO(program(line)), float_precision="round_trip")
    pd.testing.assert_frame_equal(pd.DataFrame(ours), theirs, check_exact=True, check_dtype=False)
    assert np.array_equal(ours.efficient, ours["efficient_bits"]) and np.array_equal(ours.lam, ours["lambda"])


def test_every_public_name_is_documented():
    assert [name for name in antiphon.__all__ if not getattr(antiphon, name).__doc__] == []


def test_one_answer_gives_scalars_and_still_a_frame():
    best = antiphon.optimum("or", s=10)
    assert type(best.capacity) is float and best.capacity == pytest.approx(math.log(2), rel=1e-10)
    assert best.theta == pytest.approx(1 - 0.5**0.1, rel=1e-8)
    assert (best.s, best.status, best.ties) == (10, "ok", ())
    assert pd.DataFrame(best).shape == (1, len(best))
    assert antiphon.optimum("or", s=[10]).capacity.shape == (1,)


def test_optima_have_the_shape_of_s():
    s = np.arange(1, 7).reshape(2, 3).T
    best = antiphon.optimum(antiphon.channel(SPEC), s)
    assert np.array_equal(best.s, s) and len(pd.DataFrame(best)) == 6
    np.testing.assert_allclose(best.capacity, antiphon.capacity(SPEC, s, best.theta), rtol=1e-12)


def test_ties_are_numbers_and_empty_cells_are_nan():
    tied = antiphon.optimum("binary:0,1,0", s=math.inf, rule="efficient")
    assert math.isnan(tied.theta) and tied.s == math.inf
    tied = antiphon.optimum("binary:0,1,1,0", s=3)
    assert tied.status == "tie" and tied.ties == pytest.approx((1 - tied.theta,), rel=1e-7)
    assert math.isnan(antiphon.optimum("bsc:flip=0.5", s=3).theta)


def test_shannon_bounds_the_optimum():
    best = antiphon.optimum("adder", s=2, shannon=True, unit="bits")
    assert (best.capacity, best.shannon) == pytest.approx((1.5, math.log2(3)))


@pytest.mark.parametrize("s", [[10**18 - 1], [10**18 - 1, math.inf], (10**18 - 1, 2.0)])
def test_large_s_is_exact_in_and_out(s):
    assert antiphon.table("or", s=s, lam=1).s.tolist() == list(s)


def test_results_can_be_pickled_and_shown():
    best = pickle.loads(pickle.dumps(antiphon.optimum(SPEC, s=3)))
    assert best.capacity == antiphon.optimum(SPEC, s=3).capacity
    assert "capacity_nats" in repr(best) and "lam" in dir(best)
    assert repr(antiphon.table("or", s=range(1, 101), theta=0.1)).endswith("100 rows in all")
    with pytest.raises(AttributeError, match="capacity_nats"):
        best.capacitance


@pytest.mark.parametrize("s, wanted", [(2, "-1,1"), ([2, 3], ["-1,1"] * 2)])
def test_the_column_values_is_an_attribute_of_what_is_still_a_dictionary(s, wanted):
    result = antiphon.table(SPEC, s, 0.1, values=[-1, 1])
    assert np.array_equal(result.values, wanted)
    assert np.array_equal(pickle.loads(pickle.dumps(result.values)), wanted)
    for each in (result, antiphon.table(SPEC, s, 0.1)):
        assert len(each.values()) == len(each) == len(pd.DataFrame(each).columns)


def test_every_column_is_an_attribute():
    network = dict(N=40, M=20, s=2, theta=0.2, values=[0, 2])
    runs = antiphon.simulate(SPEC, **network, trials=50, literal=True, theory=True)
    for result in (
        runs, antiphon.check(runs), antiphon.error(SPEC, **network), antiphon.describe(SPEC),
        antiphon.design(SPEC, M=20, s=2, error=0.1), antiphon.gamma(SPEC, 2, 0.1),
        antiphon.scaling(SPEC, 0.5), antiphon.optimum(SPEC, [2]),
        antiphon.decode(SPEC, np.eye(3), [0, 1, 0], s=1),
        antiphon.recall("bsc:flip=0.1", ["two-phase", "hopfield", "kanerva"], 30, 3, trials=2),
    ):
        for name, column in result.items():
            assert str(np.ravel(getattr(result, name)).tolist()) == str(column.tolist())


def test_a_notebook_shows_a_table_in_which_text_stays_text():
    named = antiphon.channel([[1, 0], [0, 1]], name="<b>&</b>")
    result = antiphon.table(named, 1, np.linspace(0, 1, 30))
    page = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")
    assert [cell.text for cell in page.iter("th")][:3] == ["channel", "s", "theta"]
    assert [row[0].text for row in page.find("table/tbody")] == ["<b>&</b>"] * 20
    assert "30 rows" in page.find("p").text


def test_a_long_table_keeps_its_rows_in_order():
    theta = np.linspace(0, 1, 50_000)
    long = antiphon.table(["or", SPEC], s=3, theta=theta, rule="efficient")
    assert np.array_equal(long.theta, np.tile(theta, 2))
    assert long.channel[49_999] != long.channel[50_000] == long.channel[-1]


def test_notes_become_warnings_at_the_caller():
    with pytest.warns(UserWarning, match="left out") as caught:
        assert antiphon.table("or", s=[1, 5], lam=2).s.tolist() == [5]
    assert caught[0].filename == __file__


def test_families_and_describe():
    assert any(spec.startswith("logistic") for spec in antiphon.families().spec)
    law = antiphon.describe("bsc:flip=0.25", u=1)
    assert (law.y.tolist(), law.p.tolist()) == ([0, 1], [0.25, 0.75])


@pytest.mark.parametrize("arguments, message", [
    (dict(s=[], theta=0.5), "at least one"),
    (dict(s=1.5, theta=0.5), "1.5"),
    (dict(s=10**30, theta=0.5), "1" + "0" * 30),
    (dict(s=1, theta=math.nan), "nan"),
    (dict(s=1, theta=0.5, rule=["efficient", "nueronal"]), "neuronal"),
    (dict(s=range(1, 10**5), theta=np.linspace(0, 1, 10**5)), "limit"),
    (dict(s=range(1, 10**12), theta=0.5), "limit"),
])
def test_bad_tables_raise_value_error(arguments, message):
    with pytest.raises(ValueError, match=message):
        antiphon.table("or", **arguments)
