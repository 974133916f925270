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
    with pytest.raises(ValueError, match="^table 1, line 2: errors = 10001"):
        antiphon.check({**runs, "errors": 10001}, NOISY)
    with pytest.raises(antiphon.LimitExceeded):
        antiphon.simulate("or", N=40, M=1000, s=5, theta=0.1, rule="efficient")
