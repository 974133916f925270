"""The gamma and scaling commands, and measured channels from end to end."""
import math

import pytest


def test_gamma_gives_every_r_and_ends_at_the_capacity(rows):
    found = rows("gamma -c bsc:flip=0.1 -s 4 --theta 0.2")
    assert [row["r"] for row in found] == ["1", "2", "3", "4"]
    capacity = float(rows("table -c bsc:flip=0.1 -s 4 --theta 0.2")[0]["efficient_nats"])
    assert math.isclose(float(found[-1]["gamma_nats"]), capacity, rel_tol=1e-12)
    assert math.isclose(float(found[1]["rate_nats"]), 2 * float(found[1]["gamma_nats"]), rel_tol=1e-15)


def test_gamma_in_bits_squares_the_unit_of_the_dispersion(rows):
    row = rows("gamma -c adder -s 9 --theta 0.5 -r 2 --unit bits")[0]
    assert math.isclose(float(row["gamma_bits"]), 1.5, rel_tol=1e-12)
    assert math.isclose(float(row["dispersion_bits2"]), 0.25, rel_tol=1e-12)


def test_gamma_leaves_out_r_above_some_s(run):
    done = run("gamma -c or -s 1,3 --theta 0.5 -r 2 --format csv")
    assert len(done.stdout.splitlines()) == 2
    assert "left out" in done.stderr


def test_scaling_stores_nothing_at_alpha_one(rows):
    half, whole = rows("scaling -c or --alpha 0.5,1")
    assert float(half["rate_nats"]) == float(half["nominal_nats"]) / 2
    assert float(whole["rate_nats"]) == 0 < float(whole["nominal_nats"])
    again = rows(f"scaling -c or --alpha 1 --lambda {whole['lambda']}")[0]
    assert math.isclose(float(again["nominal_nats"]), float(whole["nominal_nats"]), rel_tol=1e-12)


def test_gamma_takes_lambda(rows):
    assert rows("gamma -c or -s 4 --lambda 1") == rows("gamma -c or -s 4 --theta 0.25")


def test_an_unbounded_capacity_is_infinite(rows):
    row = rows("optimum -c gaussian:sigma=1 -s inf --rule efficient")[0]
    assert (row["lambda"], row["capacity_nats"], row["status"]) == ("inf", "inf", "rising")


def test_the_shannon_capacity_from_counts_has_its_estimates(rows, data):
    row = rows("optimum -s 3 --rule efficient --shannon -c", data / "neuron-counts.csv")[0]
    error, debiased, plain = (float(row[f"shannon{part}_nats"]) for part in ("_stderr", "_debiased", ""))
    assert 0 < error < debiased < plain


def test_scaling_without_information_has_no_level(rows):
    row = rows("scaling -c bsc:flip=0.5 --alpha 0.5")[0]
    assert (row["lambda"], row["level"], float(row["nominal_nats"])) == ("", "", 0)


@pytest.mark.parametrize("line, cause", [
    ("gamma -c or -s 3 --theta 0.5 -r 4", "r = 4"),
    ("gamma -c or -s 3 --theta 1.5", "theta"),
    ("gamma -c or -s 2e6 --theta 0.5", "limit"),
    ("gamma -c adder -s 1e6 --theta 0.5", "limit"),
    ("gamma -c logistic:gain=1e-4,level=5e5 -s 1e6 --theta 0.5", "limit"),
    ("gamma -c poisson:base=1,gain=1 -s 1e12 --theta 0.5 -r 1", "limit"),
    ("scaling -c or --alpha 1.5", "alpha = 1.5"),
    ("scaling -c or --alpha 0.5 --lambda -1", "lambda = -1"),
    ("optimum -c adder:cap=1e7 -s 1e7 --rule neuronal --shannon", "limit"),
])
def test_refusals(refusal, line, cause):
    assert cause in refusal(line)


def test_the_layouts_of_one_experiment_give_one_table(rows, data):
    layouts = ("counts", "long", "trials")
    tables = [rows("optimum -s 3,inf -c", data / f"neuron-{layout}.csv") for layout in layouts]
    numbers = [[{**row, "channel": ""} for row in table] for table in tables]
    assert numbers[0] == numbers[1] == numbers[2]
    assert 0 < float(tables[0][0]["capacity_debiased_nats"]) < float(tables[0][0]["capacity_nats"])


@pytest.mark.parametrize("text", [
    "u,y\n" + "".join(f"{u},1\n" for u in range(100_001)),
    "u,y\n" + "".join(f"{u},{u % 101}\n" for u in range(100_000)),
    "u,0,1\n0,1e16,1\n",
    "0.5,0.5\n" * 200_001,
    "u" * 64_100_000,
], ids=["levels", "cells", "trials", "rows", "record"])
def test_limits_of_a_file(refusal, tmp_path, text):
    (tmp_path / "big.csv").write_text(text)
    assert "limit" in refusal("channel -c big.csv")
