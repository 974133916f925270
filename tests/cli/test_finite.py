import shutil

import pytest

NETWORK = "-c or:p0=0.05,p1=0.9 -N 400 -M 50 -s 2 --theta 0.15"


def test_error_has_its_columns_and_thresholds_for_the_neuronal_rule_alone(rows):
    found = rows(f"error {NETWORK} -d 30,35 --rule neuronal,efficient")
    assert " ".join(found[0]) == (
        "channel rule N M s theta threshold steps error_lower error_upper miss false_alarm "
        "rate_nats capacity_nats"
    )
    assert [(row["rule"], row["threshold"]) for row in found] == [
        ("neuronal", "30"), ("neuronal", "35"), ("efficient", "")
    ]
    assert found[2]["miss"] == ""
    capacities = rows("table -c or:p0=0.05,p1=0.9 -s 2 --theta 0.15")[0]
    for row in found:
        wanted = float(capacities[row["rule"] + "_nats"])
        assert float(row["capacity_nats"]) == pytest.approx(wanted, rel=1e-10)


def test_a_printed_design_gives_its_printed_bound(rows):
    channel = "-c or:p0=0.05,p1=0.9 --values=-1,1 -M 1000 -s 4 --steps 3"
    plan, = rows(f"design {channel} --error 1e-4")
    again, = rows(f"error {channel} -N {plan['N']} --theta {plan['theta']} --threshold={plan['threshold']}")
    assert again["error_upper"] == plan["error_upper"]
    assert 0.9e-4 < float(plan["error_upper"]) <= 1e-4


@pytest.mark.parametrize("line, words", [
    ("error -c or -N 0 -M 5 -s 2 --theta 0.1", "N = 0"),
    ("error -c or -N 9 -M 5 -s 6 --theta 0.1", "s = 6 must not exceed M = 5"),
    ("error -c or -N 9 -M 5 -s 2 --theta 1.5", "theta = 1.5"),
    ("error -c or -N 9 -M 5 -s 2", "theta"),
    (f"error {NETWORK} --steps 0", "steps = 0"),
    (f"error {NETWORK} -d 3 --rule winner", "the winner rule has none"),
    (f"error {NETWORK} --rule separate", "separate"),
    ("design -c or -M 5 -s 2 --error 0", "error = 0"),
    ("design -c or -M 5 -s 2 --error 1", "error = 1"),
    ("design -c binary:0.9,0.1 -M 100 -s 2 --error 0.01", "no N can meet"),
])
def test_bad_input_is_named(refusal, line, words):
    assert words in refusal(line)


@pytest.mark.parametrize("line", [
    "error -c or -N 2e9 -M 5 -s 2 --theta 0.1",
    "error -c or -N 9 -M 2e18 -s 2 --theta 0.1",
    f"error {NETWORK} --steps 2e18",
    "error -c or -N 1..1e5 -M 1..1e5 -s 1 --theta 0.1",
    "error -c or -N 9 -M 1e9 -s 2e5 --theta 1e-6 --rule efficient",
    "error -c poisson:base=1,gain=1 -N 9 -M 1e9 -s 1e4 --theta 0.01 --rule efficient",
    "error -c adder -N 9 -M 1e9 -s 1e8 --theta 0.5",
    "design -c or -M 5 -s 2 --error 1e-250",
    "design -c bsc:flip=0.499999 -M 100 -s 1 --error 0.01",
])
def test_limits_refuse(refusal, line):
    assert "limit" in refusal(line)


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs gnuplot")
@pytest.mark.parametrize("line, label", [
    (f"error {NETWORK} -d 20..45", "error probability"),
    ("design -c or -M 100,1000,10000 -s 2 --error 0.01", "from the capacity"),
])
def test_plots(run, tmp_path, line, label):
    run(line, "--plot", "picture.svg")
    assert label in (tmp_path / "picture.svg").read_text()
