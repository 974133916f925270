"""The recall command."""
import pytest

NOISE = "recall -c bsc:flip=0.1"


def test_one_command_shows_the_collapse(rows):
    table = rows(f"{NOISE} --memory hopfield -N 1000 -M 50,100,250 --trials 50")
    assert [float(row["overlap"]) > 0.98 for row in table] == [True, True, False]
    assert [float(row["predicted_overlap"]) > 0.98 for row in table] == [True, True, False]
    assert {row["trials_per_network"] for row in table} == {"5"}


def test_each_option_varies_only_its_own_memory(rows):
    table = rows(f"{NOISE} --memory two-phase,hopfield,kanerva -N 60 -M 4 --trials 20 --rule neuronal,winner "
                 "-d 20,22 --radius 20,21 --locations 500")
    assert [(row["memory"], row["rule"], row["threshold"], row["radius"]) for row in table] == [
        ("two-phase", "neuronal", "20", ""), ("two-phase", "neuronal", "22", ""),
        ("two-phase", "winner", "", ""), ("hopfield", "", "", ""),
        ("kanerva", "", "", "20"), ("kanerva", "", "", "21"),
    ]


def test_two_phase_predicts_as_the_error_command_does(rows):
    setting = "-c or:p0=0.05,p1=0.8 -N 70 -M 25 --theta 0.3"
    [tried], [theory] = rows(f"recall --memory two-phase {setting}"), rows(f"error -s 1 {setting}")
    assert (tried["threshold"], tried["predicted_error"]) == (theory["threshold"], theory["error_upper"])


@pytest.mark.parametrize("spec", ["gaussian:sigma=0.3", "poisson:base=0,gain=4", "erasure:prob=0.2", "adder"])
def test_two_phase_takes_any_channel(rows, spec):
    table = rows(f"recall --memory two-phase -c {spec} -N 300 -M 10 --rule neuronal,winner,efficient")
    assert [float(row["error"]) < 0.02 for row in table] == [True] * 3


def test_the_seed_fixes_the_counts_on_any_number_of_threads(rows):
    line = f"{NOISE} --memory hopfield -N 300 -M 45 --trials 500"
    assert rows(line, "--threads", 1) == rows(line, "--threads", 2)
    assert rows(line)[0]["overlap"] != rows(line, "--seed", 2)[0]["overlap"]


@pytest.mark.parametrize("options, cause", [
    ("--memory hopfield -c gaussian:sigma=1", "two distinct outputs"),
    ("--memory kanerva -c erasure:prob=0.1", "missing"),
    ("--memory hopfield -c or --theta 0.3", "--theta"),
    ("--memory two-phase -c or --radius 3", "--radius"),
    ("--memory two-phase -c or --rule winner -d 3", "-d"),
    ("--memory kanerva -c or --radius 101", "radius = 101"),
    ("--memory hopfield -c or --passes 0", "passes = 0"),
    ("--memory hopfield -c or --trials-per-network 0", "trials per network = 0"),
    ("--memory hopfeld -c or", "hopfield"),
])
def test_bad_input_is_named(refusal, options, cause):
    assert cause in refusal(f"recall -N 100 -M 10 {options}")


@pytest.mark.parametrize("options", [
    "two-phase -N 1000 -M 1e8",
    "hopfield -N 2e6 -M 1",
    "hopfield -N 1e5 -M 1e4,1e5 --trials 1e9",
    "hopfield -N 3e4 -M 2e4,3e4",
    "hopfield -N 100 -M 10 --passes 1e6",
    "hopfield -N 100 -M 10 --trials 1e16",
    "kanerva -N 1000 -M 100 --locations 1e8",
    "kanerva -N 1000 -M 1e6 --locations 1e6",
    "kanerva -N 1000 -M 1e5 --locations 1e5 --radius 600",
])
def test_limits_refuse_at_once(refusal, options):
    assert "limit" in refusal(f"{NOISE} --memory {options}")
