"""What the commands promise for a channel that was measured as counts."""

import pytest

TASK = "-M 1000 -s 4"
COUNTS = "u,0,1\n0,90,10\n1+,10,90\n"


@pytest.fixture
def both(rows, tmp_path):
    """both("design …") gives the row for counts, and that for the same frequencies as probabilities."""
    (tmp_path / "counts.csv").write_text(COUNTS)
    channels = ("counts.csv", "or:p0=0.1,p1=0.9")
    return lambda request: [rows(f"{request} -c {channel}")[0] for channel in channels]


@pytest.mark.parametrize("rule", ["neuronal", "separate", "winner", "efficient"])
def test_a_neuron_that_ignores_its_input_gets_no_network(run, data, rule):
    for request in ("design --error 1e-3", "error -N 255 --theta 0.4"):
        refused = run(f"{request} {TASK} --rule {rule} -c", data / "unrelated-counts.csv", status=2)
        assert "more trials are needed" in refused.stderr


def test_counts_give_a_larger_design_than_probabilities_and_state_its_confidence(both):
    counted, exact = both(f"design {TASK} --error 1e-3")
    assert counted["confidence"] == "0.95" and not exact.get("confidence")
    assert int(counted["N"]) > int(exact["N"])


def test_simulate_takes_the_frequencies_as_they_are(both):
    counted, exact = both(f"simulate {TASK} -N 1000 --theta 0.1 --trials 500 --theory")
    for column in ("threshold", "expected_lower", "expected_upper"):
        assert float(counted[column]) == pytest.approx(float(exact[column]), rel=1e-9)


def test_the_shannon_capacity_is_debiased_too(rows, data):
    (row,) = rows("optimum -s 4 --rule efficient --shannon -c", data / "unrelated-counts.csv")
    assert float(row["shannon_debiased_nats"]) < 2 * float(row["shannon_stderr_nats"])


def test_check_does_not_write_over_a_channel_that_a_row_names(run, tmp_path):
    (tmp_path / "neuron.csv").write_text(COUNTS)
    (tmp_path / "runs.csv").write_text(
        "channel,N,M,s,theta,threshold,trials,errors\nneuron.csv,60,30,1,0.4,21,10,5\n")
    assert "neuron.csv" in run("check runs.csv -o neuron.csv", status=2).stderr
    assert (tmp_path / "neuron.csv").read_text() == COUNTS
