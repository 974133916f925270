import csv
import shutil

import pytest

NOISY = "-c or:p0=0.01,p1=0.95"
DECODE = "decode --matrix plan.csv --observed seen.csv"


@pytest.fixture
def plan(tmp_path):
    """Sample j is in pools j and j + 1 of five."""
    lines = [f"S{j}," + ",".join(str(int(k in (j, j + 1))) for k in range(1, 6)) for j in range(1, 5)]
    (tmp_path / "plan.csv").write_text("\n".join(["sample,P1,P2,P3,P4,P5", *lines, ""]))

    def observe(*outputs):
        (tmp_path / "seen.csv").write_text("".join(f"{y}\n" for y in outputs))
    return observe


def test_rows_come_excited_first_and_then_by_posterior(rows, run, plan):
    plan(0, 1, 1, "NA", 0)
    table = rows(f"{DECODE} {NOISY} --prevalence 0.1")
    assert [(row["node"], row["excited"]) for row in table[:2]] == [("S2", "1"), ("S3", "0")]
    posteriors = [float(row["posterior"]) for row in table]
    assert len(table) == 4 and posteriors == sorted(posteriors, reverse=True)
    assert {row["status"] for row in table} == {"proved"}
    text = run(f"{DECODE} {NOISY} --prevalence 0.1").stdout
    assert "S3" in text and "S4" not in text and "left out" in text


def test_a_tie_is_named_and_shares_the_posterior(rows, plan):
    plan(0, "NA", 1, "NA", 0)
    table = rows(f"{DECODE} -c or -s 1")
    assert [(row["posterior"], row["status"]) for row in table[:2]] == [("0.5", "tie")] * 2


def test_another_rule_reports_its_threshold(rows, plan):
    plan(0, 1, 1, 0, 0)
    first = rows(f"{DECODE} -c or -s 1 --rule neuronal")[0]
    assert (first["node"], first["excited"], first["threshold"]) == ("S2", "1", "2")


@pytest.mark.parametrize("line, words", [
    ("-c or -s 1", "no set"),
    ("-c or", "-s or --prevalence"),
    ("-c or -s 1 --prevalence 0.1", "not both"),
    ("-c bsc:flip=0.1..0.2/2 -s 1", "one channel"),
    ("-c or -s 1 --rule neuronal,winner", "one --rule"),
    (f"{NOISY} -s 1 -d 2", "threshold"),
    (f"{NOISY} -s 1 -o seen.csv", "seen.csv"),
])
def test_faulty_requests_are_named(refusal, plan, line, words):
    plan(1, 0, 0, 0, 0)
    assert words in refusal(f"{DECODE} {line}")


def test_a_saved_plan_is_balanced_and_gives_the_same_counts(rows, tmp_path):
    line = f"simulate {NOISY} --prevalence 0.03 --rule efficient --trials 300"
    (saved,) = rows(f"{line} -M 96 -N 24 --links 4 --balanced --save-matrix plan.csv")
    links = [list(map(int, row)) for row in csv.reader((tmp_path / "plan.csv").open())]
    assert {sum(row) for row in links} == {4} and {sum(pool) for pool in zip(*links)} == {16}
    (again,) = rows(f"{line} --matrix plan.csv")
    assert all(again[name] == saved[name] for name in ("errors", "errors_lower", "miss", "false_alarm"))


def test_a_saved_plan_with_an_unlinked_node_gets_a_note(run):
    line = "simulate -c or -M 96 -N 10 -s 1 --trials 10 --save-matrix plan.csv"
    assert "no link" in run(f"{line} --theta 0.1").stderr
    assert "no link" not in run(f"{line} --links 1").stderr


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs gnuplot")
def test_a_rate_sets_n_and_its_plot_marks_the_capacity(rows, run, tmp_path):
    line = "simulate -c or -M 1024 -s 1 --theta 0.5 --rule efficient --rate 0.5,2 --unit bits --trials 100"
    assert [(row["N"], float(row["capacity_bits"])) for row in rows(line)] == [
        ("20", pytest.approx(1)), ("5", pytest.approx(1))]
    run(f"{line} --plot rate.svg")
    assert "capacity" in (tmp_path / "rate.svg").read_text()
