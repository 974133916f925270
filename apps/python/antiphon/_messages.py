"""The library's refusals and notes as exceptions and warnings, with keywords in place of options."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from . import _core


class LimitExceeded(ValueError):
    """A valid request that is too large. The message states the limit."""

    __module__ = "antiphon"


class NotConverged(RuntimeError):
    """An iteration reached its cap before it reached the stated accuracy."""

    __module__ = "antiphon"


class Option(NamedTuple):
    """An option of a command. It takes "flag", "numbers" or "other"."""

    name: str
    letter: str
    takes: str
    choices: Sequence[str] = ()

    @property
    def keyword(self) -> str:
        """The paper's letter for a size or an index, and otherwise the long name."""
        if self.letter in ("N", "M", "s", "r", "u"):
            return self.letter
        return {"lambda": "lam", "files": "runs"}.get(self.name, self.name.replace("-", "_"))


OPTIONS = {
    command: {option.keyword: option for option in map(Option._make, options)}
    for command, options in _core.options.items()
}
"""For each command, its options by keyword."""

_BY_SPELLING = {
    spelling: option
    for options in [*OPTIONS.values(), {name: Option(name, "", "other") for name in ("unit", "threads")}]
    for option in options.values()
    for spelling in (f"--{option.name}", f"-{option.letter}")
}

# Quoted text is the user's own, and stays as it is.
_QUOTED = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*")"""
_OPTION = r"(?<![^\s(])(?P<option>--?[A-Za-z][\w-]*)(?![./]\w)"
_NEXT_WORD = rf"(?: (?!-[-A-Za-z])(?P<word>{_QUOTED}|[^\s;()]*[^\s;(),.:]))?"


def in_keywords(message: str) -> str:
    """The message with `lam` for --lambda, levels='a,b' for --levels a,b, and so on."""
    return re.sub(rf"(?<!\w){_QUOTED}|{_OPTION}{_NEXT_WORD}", _as_keyword, message)


def _as_keyword(mention: re.Match[str]) -> str:
    option, word = _BY_SPELLING.get(mention["option"]), mention["word"] or ""
    if option is None:
        return mention[0]
    if option.takes == "flag":
        return f"{option.keyword}=True {word}".rstrip()
    if re.fullmatch(rf"{_QUOTED}|-?[\d.]+(e[-+]?\d+)?", word):
        return f"{option.keyword}={word}"
    if word in ("none", *option.choices) or re.search(r"[\d,:./]", word):
        return f"{option.keyword}={word!r}"
    return f"`{option.keyword}` {word}".rstrip()


def exception(kind: str, message: str) -> Exception:
    """What the extension raises for the library's exception of that kind."""
    types = {"InvalidInput": ValueError, "LimitExceeded": LimitExceeded, "NotConverged": NotConverged}
    made: Exception = types[kind](in_keywords(message))
    return made


def warn(notes: Iterable[str]) -> None:
    """Each note as a warning at the line that called the package."""
    for note in notes:
        level, frame = 1, sys._getframe()
        while frame.f_globals.get("__package__") == __package__ and frame.f_back:
            level, frame = level + 1, frame.f_back
        warnings.warn(in_keywords(note), stacklevel=level)
