"""What all commands share: help, options and files."""
import os
import re
import resource
import signal
import stat
import subprocess

import pytest

TABLE = "table -c or -s 2 --theta 0.25,0.5"
SIMULATE = "simulate -N 20 -M 8 -s 1 --theta 0.3 --trials 50 -c"


def test_the_help_lists_every_command(run, examples):
    assert set(re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.M)) == set(examples)


def test_a_command_has_help_and_is_in_the_man_page(run, command):
    text = run(f"{command} --help").stdout
    assert f"antiphon {command} " in text.split("Example:")[1] and run(f"help {command}").stdout == text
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


@pytest.mark.parametrize("line", [
    "channel -c neuron.csv -o ./neuron.csv",
    "channel -c - -o ./-",
    "channel -c link.svg --plot link.svg",
    "check runs.csv -o runs.csv",
    "check runs.csv -o neuron.csv",
    "check runs.csv --plot link.svg",
    SIMULATE + " neuron.csv --save-matrix link.svg",
    SIMULATE + " or --matrix plan.csv -o plan.csv",
    "decode -c bsc:flip=0.1 -s 1 --matrix plan.csv --observed plate.csv -o plate.csv",
    SIMULATE + " or --save-matrix new.csv -o ./new.csv",
    SIMULATE + " or --save-matrix new.svg --plot dangling.svg",
    TABLE + " --format text -o new.svg --plot ./new.svg",
])
def test_a_result_replaces_no_input_and_no_other_result(run, refusal, tmp_path, line):
    def contents():
        return {path.name: path.exists() and path.read_bytes() for path in tmp_path.iterdir()}

    for name in ("neuron.csv", "-"):
        (tmp_path / name).write_text("0.9,0.1\n0.2,0.8\n")
    (tmp_path / "plate.csv").write_text("0\n1\n" * 10)
    (tmp_path / "link.svg").symlink_to("neuron.csv")
    (tmp_path / "dangling.svg").symlink_to("new.svg")
    run(SIMULATE + " neuron.csv -o runs.csv --save-matrix plan.csv")
    before = contents()
    assert "would replace" in refusal(line)
    assert contents() == before


def test_a_result_may_bear_the_name_of_a_family(run, tmp_path):
    (tmp_path / "or").write_text("older")
    run(TABLE + " -o or")
    assert (tmp_path / "or").read_text() == run(TABLE).stdout


def test_a_picture_does_not_replace_the_file_on_standard_output(run, tmp_path):
    with open(tmp_path / "both.svg", "w") as table:
        assert "would replace" in run(TABLE + " --plot both.svg", status=2, stdout=table).stderr


def test_files_may_stand_anywhere_among_the_options(run):
    run(SIMULATE + " or -o ./-a.csv")
    run(SIMULATE + " or --seed 2 -o b.csv")
    assert run("check b.csv --columns trials --format csv -- -a.csv").stdout.split() == ["trials", "100"]


@pytest.mark.parametrize("line, item", [
    ("table -c or -c adder -s inf --lambda 1e12", "adder"),
    ("optimum -c adder -s 5,1e15", "s = 1000000000000000"),
    ("error -c or -N 20 -M 5 -s 2,6 --theta 0.1", "s = 6"),
    ("design -c or -c bsc:flip=0.5 -M 100 -s 2 --error 0.01", "bsc:flip=0.5"),
])
def test_a_refusal_names_the_item_of_the_list(refusal, line, item):
    assert item in refusal(line)
