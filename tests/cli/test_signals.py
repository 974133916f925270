"""Progress, and what is kept when a run is stopped. Each test waits for a state, never for a time."""
import csv
import os
import pty
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
ENDLESS_TRIALS = "simulate -c or -N 40 -M 20 -s 2 --theta 0.2 --trials 1e13 --threads 1"
ENDLESS_OPTIMA = "optimum -c gaussian:sigma=0.5..2/100000,cap=30 -s 1..100 --threads 1"


@pytest.fixture
def start(program, tmp_path):
    """Starts the program with a terminal for its messages, whose other end is `process.screen`."""
    @contextmanager
    def call(line, ignored=(), **options):
        def set_signals():
            for number in SIGNALS:
                signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)

        screen, terminal = pty.openpty()
        with subprocess.Popen([program, *line.split()], cwd=tmp_path, stderr=terminal, preexec_fn=set_signals,
                              **options) as process, open(screen, "rb", buffering=0) as process.screen:
            os.close(terminal)
            try:
                yield process
            finally:
                process.kill()
    return call


def wait_until(process, holds):
    while not holds():
        assert process.poll() is None
        time.sleep(0.002)


def wait_for_progress(process):
    assert re.match(rb"\rcomputing: \d+% in", process.screen.read(1000))


def catches(process, number):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(caught, 16) >> (number - 1) & 1


def stop(process, number):
    process.send_signal(number)
    assert process.wait(timeout=60) == -number


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("number", SIGNALS)
def test_a_stopped_run_dies_of_the_signal_and_writes_nothing(start, tmp_path, number):
    with start(ENDLESS_OPTIMA + " -o out.csv") as process:
        wait_until(process, lambda: catches(process, number))
        stop(process, number)
        assert b"antiphon: interrupted" in process.screen.read(1000)
    assert names_in(tmp_path) == []


@pytest.mark.parametrize("number", SIGNALS)
def test_a_stopped_simulation_keeps_its_trials_and_the_older_file(start, tmp_path, number):
    (tmp_path / "out.csv").write_text("older")
    with start(ENDLESS_TRIALS + " -o out.csv") as process:
        wait_for_progress(process)
        # A job's scheduler and its shell may each pass the signal on.
        if number != signal.SIGINT:
            process.send_signal(number)
        stop(process, number)
    assert names_in(tmp_path) == ["out.csv", "out.csv.partial1"]
    assert (tmp_path / "out.csv").read_text() == "older"
    [row] = csv.DictReader((tmp_path / "out.csv.partial1").read_text().splitlines())
    assert 0 < int(row["errors"]) < int(row["trials"]) < 1e13


def test_a_run_stopped_while_it_writes_leaves_no_hidden_file(start, tmp_path):
    with start("table -c or -s 1..60 --theta 0..1/50000 --rule efficient -o out.tex") as process:
        wait_until(process, lambda: names_in(tmp_path))
        stop(process, signal.SIGTERM)
    assert names_in(tmp_path) == []


def test_a_signal_that_is_ignored_at_the_start_stays_ignored(start):
    with start(ENDLESS_OPTIMA, ignored=[signal.SIGINT]) as process:
        wait_until(process, lambda: catches(process, signal.SIGHUP))
        process.send_signal(signal.SIGINT)
        stop(process, signal.SIGTERM)


def test_ctrl_c_ends_gnuplot_and_keeps_the_table(start, tmp_path):
    # This gnuplot passes the trial with an empty script, and then never ends.
    slow = tmp_path / "bin/gnuplot"
    slow.parent.mkdir()
    slow.write_text("#!/bin/sh\nread line || exit 0\necho $$ > bin/new; mv bin/new bin/pid\nexec sleep 600\n")
    slow.chmod(0o755)
    search = {**os.environ, "PATH": f"{slow.parent}{os.pathsep}{os.environ['PATH']}"}
    with start("table -c or -s 1 --theta 0..1/5 -o out.csv --plot out.svg", env=search) as process:
        wait_until(process, (tmp_path / "bin/pid").exists)
        stop(process, signal.SIGINT)
    assert not Path("/proc", (tmp_path / "bin/pid").read_text().strip()).exists()
    assert names_in(tmp_path) == ["bin", "out.csv"]


def test_a_mistyped_column_does_not_cost_a_long_run(start, tmp_path):
    line = "table -c /dev/stdin -s 1 --theta 0.5 --columns thetta -o out.csv"
    with start(line, stdin=subprocess.PIPE) as process:
        wait_for_progress(process)
        process.communicate(b"0.9,0.1\n0.2,0.8\n", timeout=60)
    assert process.returncode == 2 and "efficient_nats" in (tmp_path / "out.csv").read_text()
