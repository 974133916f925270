"""Fixtures that run the program named by the environment variable ANTIPHON."""
import csv
import io
import os
import re
import resource
import shlex
import subprocess
from pathlib import Path

import pytest

MEMORY_CAP = 512 << 20

NOISY = "-c or:p0=0.05,p1=0.9"
EXAMPLES = {
    "table": f"{NOISY} -s 1,2,5,inf --lambda 0.05..1/20 --rule efficient,neuronal,separate --asymptotic",
    "optimum": f"{NOISY} -c adder -s 1,2,5,inf --shannon",
    "gamma": "-c bsc:flip=0.1 -s 4,6 --theta 0.2",
    "scaling": "-c or --alpha 0.25,0.5,1",
    "channel": "-c poisson:base=1,gain=2,cap=3",
    "error": f"{NOISY} -N 500..2000/4 -M 5000 -s 5 --theta 0.1,0.2",
    "design": f"{NOISY} -M 100,1000 -s 2 --error 1e-3",
    "simulate": f"{NOISY} -N 100,200,2000 -M 20,50 -s 2 --theta 0.2 --trials 500 --theory",
    "decode": f"{NOISY} --matrix plan.csv --observed plate.csv -s 1",
    "check": "runs.csv",
    "recall": "--memory two-phase,hopfield,kanerva -c bsc:flip=0.1 -N 64 -M 4,8 --locations 200 --trials 20",
}


def pytest_generate_tests(metafunc):
    """A test with the argument `command` runs for each command."""
    if "command" in metafunc.fixturenames and not any(metafunc.definition.iter_markers("parametrize")):
        metafunc.parametrize("command", EXAMPLES)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


@pytest.fixture(scope="session")
def program():
    if "ANTIPHON" not in os.environ:
        pytest.fail("set ANTIPHON to the path of the program", pytrace=False)
    return str(Path(os.environ["ANTIPHON"]).resolve())


@pytest.fixture(scope="session")
def sanitized(program):
    """AddressSanitizer and ThreadSanitizer reserve terabytes, so they cannot start under a memory cap."""
    return re.search(rb"__[at]san_init", Path(program).read_bytes()) is not None


@pytest.fixture(scope="session")
def data():
    return Path(__file__).resolve().parents[2] / "data"


@pytest.fixture
def run(program, tmp_path):
    """run("table -c or …", more, words) runs in tmp_path and gives the CompletedProcess.

    The first argument is split as a shell would split it; the others are passed whole.
    """
    def call(line, *words, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
        command = [program, *shlex.split(line), *map(str, words)]
        done = subprocess.run(command, cwd=tmp_path, timeout=120, **options)
        assert done.returncode == status, done.stderr
        return done
    return call


@pytest.fixture
def rows(run):
    """rows("table -c or …") gives the rows of the CSV output, as dictionaries of text."""
    def call(line, *words, status=0):
        return list(csv.DictReader(io.StringIO(run(line, *words, "--format", "csv", status=status).stdout)))
    return call


@pytest.fixture
def refusal(run, sanitized):
    """refusal("table -c or …") gives the message, after checking for status 2 and no output, in 512 MB."""
    def call(line, *words):
        done = run(line, *words, status=2, preexec_fn=None if sanitized else cap_memory)
        assert done.stdout == ""
        assert "out of memory" not in done.stderr
        return done.stderr
    return call


@pytest.fixture
def examples(tmp_path):
    """An ordinary command line for each command, with the files that they read."""
    (tmp_path / "runs.csv").write_text("channel,N,M,s,theta,threshold,trials,errors\n"
                                       "or,40,20,2,0.2,7,2000,1400\nor,80,20,2,0.2,12,2000,700\n")
    (tmp_path / "plan.csv").write_text("1,0,0\n0,1,0\n1,1,0\n0,0,1\n")
    (tmp_path / "plate.csv").write_text("1\n1\n0\n")
    return {name: f"{name} {words}" for name, words in EXAMPLES.items()}
