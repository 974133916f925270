import csv
import os
import pty
import resource
import select
import shlex
import shutil
import signal
import subprocess

import pytest

NOISY = "-c or:p0=0.05,p1=0.9"
SMALL = f"simulate {NOISY} -N 400 -M 50 -s 4 --theta 0.09"
HEADER = "N,M,s,theta,threshold,trials,errors\n"


def total(table, column):
    return sum(int(row[column]) for row in table)


def test_a_list_of_thresholds_shares_its_trials_and_brackets_the_theory(rows):
    table = rows(f"{SMALL} -d 24,22,20 --trials 1e5 --theory")
    assert [row["threshold"] for row in table] == ["24", "22", "20"]
    assert table[1]["errors"] == rows(f"{SMALL} -d 22 --trials 1e5 --threads 1")[0]["errors"]
    for row in table:
        lower, error, upper = (float(row[name]) for name in ("expected_lower", "error", "expected_upper"))
        assert lower - 0.006 < error < upper + 0.006


def test_the_default_threshold_is_that_of_error(rows):
    assert rows(SMALL)[0]["threshold"] == rows(SMALL.replace("simulate", "error"))[0]["threshold"]


def test_each_network_adds_up_to_the_pooled_row(rows):
    line = f"{SMALL} -d 22 --trials 10500 --trials-per-network 1000"
    (pooled,), each = rows(line), rows(line, "--each-network")
    assert [(row["network"], row["trials"]) for row in each[-2:]] == [("9", "1000"), ("10", "500")]
    assert total(each, "errors") == int(pooled["errors"])


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
@pytest.mark.parametrize("how", ["", "--literal", "--trials-per-network 300 --each-network"])
def test_shards_under_gnu_parallel_add_up_to_the_whole(program, rows, tmp_path, how):
    line = f"{SMALL} -d 22 --trials 10001 --seed 5 {how}"
    job = f"{shlex.quote(program)} {line} --shard {{}}/3 -o part{{}}.csv"
    subprocess.run(["parallel", job, ":::", "1", "2", "3"], cwd=tmp_path, check=True,
                   env={**os.environ, "PARALLEL_HOME": str(tmp_path)})
    (found,) = rows("check part1.csv part2.csv part3.csv")
    assert (found["trials"], found["verdict"]) == ("10001", "consistent")
    assert int(found["errors"]) == total(rows(line), "errors")


def test_a_saved_matrix_gives_the_same_counts_either_way_round(rows, tmp_path):
    (saved,) = rows(f"{SMALL} -d 22 --save-matrix plan.csv")
    plan = list(csv.reader((tmp_path / "plan.csv").open()))
    assert (len(plan), len(plan[0])) == (50, 400)
    (tmp_path / "turned.csv").write_text("".join(",".join(column) + "\n" for column in zip(*plan)))
    for given in ("plan.csv", "turned.csv -M 50"):
        (again,) = rows(f"simulate {NOISY} -s 4 -d 22 --matrix {given}")
        assert (again["N"], again["M"], again["errors"]) == ("400", "50", saved["errors"])


def test_a_failed_save_keeps_the_old_matrix(run, refusal, tmp_path):
    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))
    (tmp_path / "plan.csv").write_text("0,1\n")
    assert "plan.csv" in run(f"{SMALL} -d 22 --save-matrix plan.csv", status=2, preexec_fn=small_files).stderr
    assert "trials" in refusal(f"{SMALL} -d 22 --trials 0 --save-matrix plan.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("plan.csv", "0,1\n")]


def test_progress_shows_on_a_terminal_and_ctrl_c_prints_the_finished_trials(program, rows):
    terminal, its_end = pty.openpty()
    line = f"{SMALL} -d 22 --format csv --trials"
    with subprocess.Popen([program, *line.split(), "1e13"], stdout=subprocess.PIPE, stderr=its_end, text=True,
                          env={**os.environ, "TERM": "xterm"}) as process:
        shown = os.read(terminal, 1000) if select.select([terminal], [], [], 60)[0] else b""
        process.send_signal(signal.SIGINT)
        (partial,) = csv.DictReader(process.stdout)
    assert b"%" in shown and process.returncode != 0
    assert 0 < int(partial["errors"]) < int(partial["trials"]) < 1e13
    assert float(partial["ci_low"]) < float(partial["error"]) < float(partial["ci_high"])


@pytest.mark.parametrize("line, words", [
    ("-N 1e6 -M 1e6 -s 2 -d 3 --literal", "bytes of a built network"),
    ("-N 8 -M 1e8 -s 2 -d 3 --trials-per-network 5", "α-nodes in a built network"),
    ("-N 1e8 -M 8 -s 2 -d 3 --literal", "β-nodes in a built network"),
    ("-N 5000 -M 10,1e6 -s 5 --rule efficient --trials 1e12", "links under the efficient rule"),
    ("-N 100 -M 10 -s 2 -d 3 --steps 1e9", "N × steps"),
    ("-N 1e4 -M 1e6 -s 2 -d 3 --steps 1e4 --literal", "N × M × steps"),
    ("-N 1e4 -M 1e12 -s 2 -d 3 --steps 1e5", "one trial's outputs"),
    ("-N 1e5 -M 1e5 -s 2 -d 3 --steps 100 --literal", "hours"),
    ("-N 10 -M 10 -s 2 -d 3 --trials 1e16", "trials"),
    ("-N 10 -M 10 -s 2 -d 3 --trials 1e7 --each-network", "counts"),
])
def test_limits_refuse_at_once(refusal, line, words):
    message = refusal(f"simulate -c or --theta 0.1 {line}")
    assert "limit" in message and words in message


@pytest.mark.parametrize("line, words", [
    ("--shard 0/4", "numbered from 1"),
    ("--shard 3", "I/K"),
    ("--seed=-1", "--seed -1"),
    ("--trials-per-network 0", "trials per network = 0"),
    ("--matrix absent.csv", "absent.csv"),
    ("--matrix plan.csv", "-M"),
    ("--matrix plan.csv --links 2", "not both"),
    ("--prevalence 0.1", "not both"),
    ("--balanced", "needs a number of links"),
    ("--matrix plan.csv --save-matrix new.csv", "not both"),
    ("--save-matrix new.csv -N 500", "one network"),
    ("--save-matrix new.csv -o new.csv", "would replace"),
])
def test_bad_options_are_named(refusal, tmp_path, line, words):
    (tmp_path / "plan.csv").write_text("0,1,1\n1,0,1\n")
    assert words in refusal(f"{SMALL} -d 22 {line}")


def test_check_reads_everything_that_simulate_writes(run, rows, data):
    run(f"simulate {NOISY} -N 30 -M 9 -s 2 --theta 0.3 --values=-0.5,1 --rule neuronal,winner --steps 1,2",
        "--trials", 100, "-o", "a.csv")
    run("simulate -N 100 -M 20 -s 2 --theta 0.3 --trials 300 -o b.csv -c", data / "neuron-counts.csv")
    findings = rows("check a.csv b.csv")
    assert [row["values"] for row in findings] == ["-0.5,1"] * 4 + [""]
    assert "inconsistent" not in [row["verdict"] for row in findings]


def test_a_file_given_twice_counts_once(run, rows, tmp_path):
    run(f"{SMALL} -d 22 -o seeded.csv")
    shutil.copy(tmp_path / "seeded.csv", tmp_path / "copy.csv")
    assert rows("check seeded.csv copy.csv")[0]["trials"] == "10000"
    (tmp_path / "plain.csv").write_text(HEADER + "400,50,4,0.09,22,1000,190\n")
    assert rows(f"check plain.csv ./plain.csv {NOISY}")[0]["trials"] == "1000"


def test_an_inconsistent_file_exits_with_1_and_a_hint(rows, run, tmp_path):
    (strict,) = rows(f"{SMALL} -d 23 --trials 1e5")
    (tmp_path / "runs.csv").write_text(HEADER + f"400,50,4,0.09,22,100000,{strict['errors']}\n")
    (found,) = rows(f"check runs.csv {NOISY}", status=1)
    assert found["verdict"] == "inconsistent" and "> in place of >=" in found["hint"]
    assert "-c" in run("check runs.csv", status=2).stderr


def test_limits_of_check_refuse(refusal, tmp_path):
    (tmp_path / "runs.csv").write_text(HEADER + "".join(f"400,50,4,0.09,{d},1,0\n" for d in range(20001)))
    assert "limit" in refusal("check runs.csv -c or")


def test_files_of_version_1_still_read(rows, data):
    findings = rows("check", data / "formats/simulate-v1.csv")
    assert [(row["trials"], row["networks"], row["matrix"], row["verdict"]) for row in findings] == [
        ("20000", "", "", "consistent"),
        ("2000", "", "", "consistent"),
        ("6000", "20", "", "consistent"),
        ("5000", "", "", "inconclusive"),
        ("1000", "", "matrix-v1.csv", "inconclusive"),
    ]
    (row,) = rows("simulate -c or -s 1 --rule efficient --matrix", data / "formats/matrix-v1.csv")
    assert (row["M"], row["N"], row["errors"]) == ("6", "10", "0")


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs gnuplot")
def test_both_commands_draw_points_over_the_theory(run, tmp_path):
    run(f"{SMALL} -d 18..28 -o runs.csv --plot simulated.svg")
    run("check runs.csv --plot reported.svg")
    for name in ("simulated", "reported"):
        picture = (tmp_path / f"{name}.svg").read_text()
        assert name in picture and "theory" in picture


def test_check_does_not_add_up_a_sweep_over_the_noise(rows, refusal, tmp_path):
    start = "N,M,s,theta,threshold,trials,errors,P0\n250,40,3,0.12,19,4000,900,0.03\n"
    line = "check runs.csv -c or:p0=0.03,p1=0.85"
    (tmp_path / "runs.csv").write_text(start + "250,40,3,0.12,19,4000,1900,0.1\n")
    assert "line 3: p0 changes from 0.03 to 0.1" in refusal(line)
    (tmp_path / "runs.csv").write_text(start + "250,40,3,0.12,19,4000,950,0.030\n")
    assert [row["errors"] for row in rows(line)] == ["1850"]
