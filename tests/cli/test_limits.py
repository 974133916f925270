"""The limits of channels, capacities and optima refuse under a memory cap."""
import pytest


@pytest.mark.parametrize("line, words", [
    ("table -c or -s 2e18 --theta 0.1", "s = "),
    ("table -c adder:cap=2e18 -s 1 --theta 0.1", "cap"),
    ("table -c or --values 0,1e200 -s 1 --theta 0.1", "values"),
    ("table -c gaussian:sigma=1e-12 -s 1 --theta 0.1", "sigma"),
    ("table -c poisson:base=1e12,gain=1 -s 1 --theta 0.1", "mean count"),
    ("table -c adder -s inf --lambda 1e12", "inputs that matter"),
    ("table -c adder -s inf --lambda 1e308", "largest input"),
    ("table -c adder -s 1e18 --theta 0.9999999999999", "largest input"),
    ("table -c gaussian:sigma=0.3 -s inf --lambda 1e10", "probabilities"),
    ("optimum -c adder -s 1e15", "search for the optimum"),
    ("simulate -c poisson:base=1e16,gain=1 -N 9 -M 9 -s 1 --theta 0.1 -d 3", "mean"),
])
def test_refusal_names_the_limit(refusal, line, words):
    message = refusal(line)
    assert "limit" in message and words in message
