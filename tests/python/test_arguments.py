"""The functions take what a Python user would pass, and speak of it in Python's terms."""
import inspect
import os
import pydoc
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

import antiphon
from antiphon._messages import in_keywords

NEURON = "or:p0=0.05,p1=0.9"
# A Result is formatted, saved and drawn by other Python libraries.
DISPLAY = {"help", "version", "format", "output", "plot", "columns", "digits"}
KEYWORDS = {"alpha-nodes": "M", "beta-nodes": "N", "excited": "s", "replaced": "r", "inputs": "u",
            "lambda": "lam"}
# The tables of these commands hold no information to give in a unit, and `channel` has nothing to share out.
IDLE = {"channel": {"unit", "threads"}, "design": {"unit"}, "decode": {"unit"}, "check": {"unit"},
        "recall": {"unit"}}


def help_of(*command):
    return subprocess.check_output([os.environ["ANTIPHON"], *command, "--help"], text=True)


def commands():
    return sorted(set(re.findall(r"^  ([a-z]+)  ", help_of(), re.MULTILINE)) - {"antiphon"})


def test_every_option_of_every_command_can_be_reached():
    assert {"table", "decode", "recall"} <= set(commands())
    for command in commands():
        function = antiphon.describe if command == "channel" else getattr(antiphon, command)
        options = set(re.findall(r"^ +(?:-\w, *)?--([a-z-]+)", help_of(command), re.MULTILINE))
        assert {"channel", "levels"} <= options
        for option in options - DISPLAY - IDLE.get(command, set()):
            keyword = KEYWORDS.get(option, option.replace("-", "_"))
            if keyword not in inspect.signature(function).parameters:
                assert keyword in antiphon._options.READING, f"{command} --{option}"
                assert "reading" in inspect.signature(function).parameters


@pytest.mark.parametrize("name", antiphon.__all__)
def test_help_is_short(name):
    lines = pydoc.plain(pydoc.render_doc(getattr(antiphon, name))).splitlines()
    assert max(map(len, lines)) < (400 if name == "simulate" else 250)


@pytest.mark.parametrize("message, wanted", [
    ("give --theta or --lambda, not both", "give `theta` or `lam`, not both"),
    ("-d -1.5 needs --trials-per-network 3.", "threshold=-1.5 needs trials_per_network=3."),
    ("give --levels low,high, or --transpose (or --by none)", "give levels='low,high', or transpose=True "
                                                              "(or by='none')"),
    ("the file's '--theta' needs --response 'a -s b'", "the file's '--theta' needs response='a -s b'"),
    (r'"a \" -s" needs --by "cell"', r'"a \" -s" needs by="cell"'),
    ("give --cells counts if so, or --saturate --rule winner", "give cells='counts' if so, or saturate=True "
                                                               "rule='winner'"),
    ("cannot read --theta.csv, a-s or --other", "cannot read --theta.csv, a-s or --other"),
])
def test_only_options_are_respelt(message, wanted):
    assert in_keywords(message) == wanted


@pytest.mark.parametrize("call, wanted", [
    (lambda: antiphon.table("or", s=np.inf, theta=0.1), "`lam`"),
    (lambda: antiphon.table("or", s=1), "`theta` or `lam`"),
    (lambda: antiphon.simulate("or", s=1, M=5, theta=0.1), "`N`"),
    (lambda: antiphon.error("or", N=9, M=5, s=1, theta=0.1, threshold=2, rule="winner"), "threshold=2"),
    (lambda: antiphon.capacity([[1, 0], [0, 1]], 2, 0.1), "saturate=True"),
    (lambda: antiphon.channel({"u": ["low", "high"], "y": [0, 1]}), "levels='low,high'"),
    (lambda: antiphon.check(dict(N=9, M=5, s=1, theta=0.1, threshold=1, trials=9, errors=0)), "`channel`"),
])
def test_messages_name_keywords(call, wanted):
    with pytest.raises(ValueError, match=wanted) as caught:
        call()
    assert not re.search(r"(^|\s)--?[A-Za-z]", str(caught.value))


RULES = ["efficient", "neuronal"]


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, iter, dict.fromkeys])
def test_any_list_of_rules(kind):
    wanted = [antiphon.capacity(NEURON, 2, [0.1, 0.2], rule=rule) for rule in RULES]
    assert np.array_equal(antiphon.capacity(NEURON, 2, [0.1, 0.2], rule=kind(RULES)), wanted)
    assert antiphon.optimum(NEURON, 2, rule=kind(RULES)).rule.tolist() == RULES


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("make", [
    lambda: np.matrix([1, 2, 3], np.uint8), lambda: np.array([1, 2, 3], np.uint64), lambda: range(1, 4),
    lambda: (s for s in (1, 2, 3)), lambda: {1, 2, 3}, lambda: pd.Index([1, 2, 3]), lambda: ["1..2", 3],
    lambda: np.array([1, 2, 3], object), lambda: np.array([1, 2, 3], ">f4"), lambda: pd.array([1, 2, 3]),
])
def test_any_list_of_numbers(make):
    assert antiphon.table("or", s=make(), theta=0.1).s.tolist() == [1, 2, 3]


@pytest.mark.parametrize("no, yes", [(np.False_, np.True_), (0, 1), (None, np.array(True))])
def test_any_flag(no, yes):
    assert antiphon.channel(lambda u: [1, 0], cap=1, saturate=no).last_row is not None
    assert antiphon.channel([[1, 0], [0, 1]], saturate=yes).row(5).probabilities.tolist() == [0, 1]
    assert ["shannon_nats" in antiphon.optimum("or", 1, shannon=each) for each in (no, yes)] == [False, True]


def test_numpy_scalars_serve_as_settings():
    settings = dict(rule=np.str_("winner"), unit=np.str_("bits"), threads=np.uint8(2))
    assert antiphon.capacity("or", 1, 0.3, **settings) == antiphon.table("or", 1, 0.3, **settings).winner


@pytest.mark.parametrize("call, name", [
    (lambda: antiphon.capacity("or", 1, 0.3, rule=None), "rule"),
    (lambda: antiphon.capacity("or", 1, 0.3, unit=["bits"]), "unit"),
    (lambda: antiphon.capacity("or", 1, 0.3, threads="all"), "threads"),
    (lambda: antiphon.table("or", 1, 0.3, asymptotic="no"), "asymptotic"),
    (lambda: antiphon.table("or", 1, thetas=0.3), "thetas"),
    (lambda: antiphon.table("or", True, 0.3), "s"),
    (lambda: antiphon.table("or", 1, object()), "theta"),
    (lambda: antiphon.channel("or", p0=[0.1, 0.2]), "p0"),
    (lambda: antiphon.channel([[1, 0]], saturated=True), "saturated"),
    (lambda: antiphon.neuronal_supremum("or", 1, [0.1, 0.2]), "theta"),
    (lambda: antiphon.TwoPhaseMemory([[1]]).recall([1], ["winner"]), "rule"),
])
def test_a_wrong_type_is_named(call, name):
    with pytest.raises(TypeError, match=rf"^{name} |'{name}'"):
        call()


def test_values_and_lam_serve_wherever_they_have_a_meaning():
    signed = antiphon.channel(NEURON, values=[-1, 1])
    size = dict(N=60, M=30, s=2)
    calls = [
        lambda channel, **more: antiphon.capacity(channel, 2, 0.25, rule="neuronal", **more),
        lambda channel, **more: antiphon.neuronal_supremum(channel, 2, 0.25, **more).capacity,
        lambda channel, **more: antiphon.table(channel, 2, 0.25, **more).neuronal,
        lambda channel, **more: antiphon.optimum(channel, 2, rule="neuronal", **more).capacity,
        lambda channel, **more: antiphon.scaling(channel, 0.5, 0.5, **more).rate,
        lambda channel, **more: antiphon.describe(channel, **more).y[0],
        lambda channel, **more: antiphon.recall(channel, "two-phase", 30, 10, trials=9, **more).threshold,
    ]
    for call in calls:
        assert call(NEURON, values=[-1, 1]) == call(signed) != call(NEURON)
    calls = [
        lambda **load: antiphon.gamma(NEURON, 2, r=1, **load).gamma,
        lambda **load: antiphon.error(NEURON, **size, **load).error_upper,
        lambda **load: antiphon.simulate(NEURON, **size, trials=500, **load).errors,
        lambda **load: antiphon.design(NEURON, M=30, s=2, error=0.1, **load).N,
        lambda **load: antiphon.describe(NEURON, s=2, **load).P1[0],
    ]
    for call in calls:
        assert call(lam=0.5) == call(theta=0.25)
