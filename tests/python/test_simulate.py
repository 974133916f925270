import numpy as np
import pandas as pd
import pytest

import antiphon

NOISY = "or:p0=0.05,p1=0.9"
SMALL = dict(N=400, M=50, s=4, theta=0.09)


def test_one_setting_gives_scalars_and_shards_add_up():
    whole = antiphon.simulate(NOISY, **SMALL, threshold=22, trials=1e4, threads=2)
    assert isinstance(whole.errors, int) and whole.ci_low < whole.error < whole.ci_high
    parts = [antiphon.simulate(NOISY, **SMALL, threshold=22, shard=(i, 3)) for i in (1, 2, 3)]
    found = antiphon.check(parts)
    assert (list(found["trials"]), list(found["errors"])) == ([10000], [whole.errors])


def test_an_array_is_the_matrix_that_its_file_is(tmp_path):
    saved = antiphon.simulate(NOISY, **SMALL, threshold=22, save_matrix=tmp_path / "plan.csv")
    links = np.loadtxt(tmp_path / "plan.csv", delimiter=",")
    for matrix in (tmp_path / "plan.csv", links, links == 1, links.astype(np.uint8).tolist(), links.T):
        assert antiphon.simulate(NOISY, M=50, s=4, threshold=22, matrix=matrix).errors == saved.errors
    own = antiphon.simulate(NOISY, s=4, threshold=22, matrix=links)
    assert (own.matrix, antiphon.check(own)["verdict"][0]) == ("array", "inconclusive")
    with pytest.raises(ValueError, match=r"matrix\[1, 0\] is 2"):
        antiphon.simulate(NOISY, s=1, matrix=[[0, 1], [2, 0]])


def test_check_takes_results_frames_dictionaries_and_files(tmp_path):
    result = antiphon.simulate(NOISY, N=80, M=50, s=1, theta=0.15, threshold=[7, 8], trials=5000,
                               rule=["neuronal", "winner"])
    frame = pd.DataFrame(result)
    frame.to_csv(tmp_path / "runs.csv")
    wanted = pd.DataFrame(antiphon.check(result))
    assert list(wanted.verdict) == ["consistent"] * 3
    for runs in (frame, frame.convert_dtypes(), frame.to_dict("list"), tmp_path / "runs.csv"):
        pd.testing.assert_frame_equal(pd.DataFrame(antiphon.check(runs)), wanted)
    with pytest.warns(UserWarning, match="repeat"):
        assert list(antiphon.check([result, frame]).trials) == [5000] * 3


def test_check_takes_a_channel_that_no_spec_names():
    channel = antiphon.channel([[0.95, 0.05], [0.1, 0.9]], saturate=True)
    assert antiphon.check(antiphon.simulate(channel, **SMALL), channel)["verdict"][0] == "consistent"


def test_a_wrong_table_is_inconsistent_and_a_faulty_one_is_named():
    runs = dict(SMALL, threshold=22, trials=10000, errors=3000)
    verdict = antiphon.check(runs, NOISY).verdict
    assert isinstance(verdict, str) and verdict == "inconsistent"
    with pytest.raises(ValueError, match="^table 1, row 1: errors = 10001"):
        antiphon.check({**runs, "errors": 10001}, NOISY)


def test_a_large_seed_stays_exact_beside_a_missing_one():
    runs = dict(SMALL, threshold=22, trials=1000, errors=30, seed=[2**60, 2**60 + 1, None])
    assert antiphon.check(runs, NOISY).trials == 3000


def test_networks_as_people_build_them():
    built = antiphon.simulate(NOISY, M=60, N=30, prevalence=0.02, links=4, balanced=np.True_, trials=200,
                              rule=["separate", "efficient"])
    assert (built.errors_lower <= built.errors).all() and (built.miss >= built.false_alarm).all()
    at_rate = antiphon.simulate(NOISY, M=64, s=1, theta=0.5, rate=0.26, unit="bits", trials=10)
    assert (at_rate.N, at_rate.rate_bits) == (24, pytest.approx(0.25))


PLAN = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 1], [0, 1, 0, 1]])


def test_decode_gives_the_posterior_of_each_node():
    observed = np.array([0, 1, 1, 0])
    found = antiphon.decode(NOISY, PLAN, observed, s=1)
    fires = np.where(PLAN, 0.9, 0.05)
    likelihood = np.where(observed, fires, 1 - fires).prod(axis=1)
    assert (found.node[0], found.index[0], found.excited.tolist()) == (3, 2, [1, 0, 0, 0, 0, 0])
    np.testing.assert_allclose(found.posterior, (likelihood / likelihood.sum())[found.index], atol=0.02)


@pytest.mark.parametrize("observed", [
    np.ma.array([1, 1, 1, 0], mask=[1, 0, 0, 0]), [None, True, True, False], [np.nan, 1, 1, 0],
    [np.nan, "positive", "positive", "negative"], pd.Series([pd.NA, 1, 1, 0], dtype="Int64"),
])
def test_decode_takes_missing_observations(observed, tmp_path):
    np.savetxt(tmp_path / "plan.csv", PLAN, "%d", ",")
    (tmp_path / "plate.txt").write_text("NA,1,1,0\n")
    wanted = antiphon.decode(NOISY, tmp_path / "plan.csv", tmp_path / "plate.txt", s=1)
    assert np.array_equal(antiphon.decode(NOISY, PLAN, observed, s=1).posterior, wanted.posterior)


def test_decode_matches_labels():
    plan = pd.DataFrame(PLAN, [f"Sample {each}" for each in "ABCDEF"], [f"Pool {k}" for k in range(1, 5)])
    plate = {"Pool 4": 1, "Pool 3": 1, "Pool 1": 0, "Pool 2": 0}
    for matrix in (plan, plan.T):
        for observed in (plate, pd.Series(plate), [0, 0, 1, 1], pd.Series([0, 0, 1, 1])):
            assert antiphon.decode("or", matrix, observed, prevalence=0.1).node[0] == "Sample D"
    numbered = pd.DataFrame(PLAN)
    assert antiphon.decode("or", numbered[[3, 2, 1, 0]], numbered.loc[3], s=1).node[0] == 3
