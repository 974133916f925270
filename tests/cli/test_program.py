"""What all commands share: help, options, files, signals and progress."""
import os
import pty
import re
import resource
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest

TABLE = "table -c or -s 2 --theta 0.25,0.5"
COMMANDS = "table optimum gamma scaling channel error design simulate check recall".split()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_in_the_help_and_the_man_page(run, command):
    assert re.search(rf"^  {command} ", run("--help").stdout, re.M)
    text = run(f"{command} --help").stdout
    assert text.splitlines()[-1].startswith(f"  antiphon {command} ")
    page = run("--man").stdout.replace("\\-", "-")
    assert all(option in page for option in re.findall(r"--[a-z-]+", text))


def test_version(run):
    assert re.fullmatch(r"antiphon \d+\.\d+\.\d+\n", run("--version").stdout)
    assert run("table --version").stdout == run("--version").stdout


@pytest.mark.parametrize("words, offered", [
    (["op"], ["optimum"]),
    (["table", "--as"], ["--asymptotic"]),
    (["table", "--format", "j"], ["json"]),
    (["optimum", "-c", "lo"], ["logistic", "log of run.csv"]),
    (["table", "-s", ""], []),
])
def test_bash_completion(run, tmp_path, words, offered):
    (tmp_path / "log of run.csv").touch()
    script = run("--completion").stdout + """
        COMP_WORDS=(antiphon "$@"); COMP_CWORD=$#
        _antiphon antiphon "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        for word in "${COMPREPLY[@]}"; do echo "$word"; done"""
    replies = subprocess.check_output(["bash", "-c", script, "bash", *words], cwd=tmp_path, text=True)
    assert replies.splitlines() == offered


@pytest.mark.parametrize("line, message", [
    ("", "a command is missing"),
    ("tabel", "did you mean table?"),
    ("--unit bits table", "a command must come before --unit"),
    (TABLE + " --thetta 0.1", "did you mean --theta?"),
    (TABLE + " --s=3", "did you mean -s?"),
    (TABLE + " 0.75", "'0.75' belongs to no option"),
    (TABLE + " --format cvs", "the choices are text, csv"),
    (TABLE + " --unit", "--unit: 1 required value missing"),
    (TABLE + " --saturate=no", "--saturate takes no value"),
    (TABLE + " -s 1..1e19", "limit"),
    (TABLE + " -o --unit bits", "-o needs a value"),
    (TABLE + " --threads -1", "--threads -1"),
    (TABLE + " --threads 1,2", "one value"),
    (TABLE + " --digits 0", "--digits 0"),
    (TABLE + " -o absent/out.csv", "cannot write 'absent/out.csv'"),
    (TABLE + " -o .", "Is a directory"),
])
def test_bad_options(refusal, line, message):
    assert message in refusal(line)


def test_results_do_not_depend_on_threads(run):
    line = "table -c logistic:gain=2,level=1.5 -s 3,30 --theta 0..1/20000 --format csv --threads"
    assert run(line, 1).stdout == run(line, 0).stdout


def test_a_late_error_prints_nothing_and_keeps_the_old_file(refusal, tmp_path):
    line = "table -c bsc:flip=0..2/3 -s 1 --theta 0..1/50000 --format csv"
    assert "flip" in refusal(line)
    (tmp_path / "old.csv").write_text("good")
    refusal(line, "-o", "old.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.csv", "good")]


def test_a_failed_write_is_an_error_and_keeps_the_old_file(run, tmp_path):
    def allow_tiny_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    (tmp_path / "old.csv").write_text("good")
    assert "cannot write" in run(TABLE + " -o old.csv", status=2, preexec_fn=allow_tiny_files).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.csv", "good")]
    with open("/dev/full", "w") as full:
        assert "No space left" in run(TABLE, status=2, stdout=full).stderr


def test_output_follows_links_and_keeps_permissions(run, tmp_path):
    real = tmp_path / "real"
    real.touch(0o600)
    (tmp_path / "link.csv").symlink_to("real")
    assert run(TABLE + " -o link.csv").stdout == ""
    assert real.read_text() == run(TABLE + " --format csv").stdout
    assert (tmp_path / "link.csv").is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o600


def test_output_to_a_pipe_or_an_open_file(run, tmp_path):
    table = run(TABLE).stdout
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        run(TABLE + " -o pipe")
        assert pipe.read() == table
    (tmp_path / "log").write_text("earlier\n")
    with open(tmp_path / "log", "a") as log:
        run(TABLE + " -o /dev/stdout", stdout=log)
    assert (tmp_path / "log").read_text() == "earlier\n" + table


def test_output_never_replaces_an_input(refusal, tmp_path):
    (tmp_path / "neuron.csv").write_text("0.9,0.1\n0.2,0.8\n")
    assert "would replace" in refusal("channel -c neuron.csv -o ./neuron.csv")
    assert "would replace" in refusal(TABLE + " --format text -o both.svg --plot ./both.svg")


def start_long_run(program, tmp_path, **streams):
    line = "optimum -c gaussian:sigma=0.5..2/10000,cap=30 -s 1..100 --threads 1 -o out.csv"
    return subprocess.Popen([program, *line.split()], cwd=tmp_path, **streams,
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))


def catches_interrupts(process):
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(caught, 16) >> (signal.SIGINT - 1) & 1


def test_ctrl_c_stops_a_run_and_writes_nothing(program, tmp_path):
    process = start_long_run(program, tmp_path, stderr=subprocess.PIPE)
    try:
        while process.poll() is None and not catches_interrupts(process):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b"antiphon: interrupted\n"
    finally:
        process.kill()
    assert process.returncode == -signal.SIGINT and not list(tmp_path.iterdir())


def test_a_long_run_shows_progress_on_a_terminal(program, tmp_path):
    screen, terminal = pty.openpty()
    process = start_long_run(program, tmp_path, stderr=terminal)
    os.close(terminal)
    try:
        assert re.match(rb"\rcomputing: \d+% in", os.read(screen, 1000))
    finally:
        process.kill()
        process.wait()
        os.close(screen)
