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
