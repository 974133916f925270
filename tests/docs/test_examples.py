"""Runs the ```console, ```pycon and ```cpp blocks of the README and the manual, and compares what they print.

The blocks of one page run in order, in a scratch folder that holds a copy of data/.
`./dev run` stands for the program, and standard error counts as output.
A C++ block is a program or the body of one, and a ```text block right after it holds its output.
"""
import doctest
import os
import re
import shlex
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if page.exists()]
LONG_NUMBER = re.compile(r"(\d+\.\d+(?:e[-+]?\d+)?)")
PROGRAM = re.compile(r"^```cpp\n([^`]*)^```\n(?:\n```text\n([^`]*)^```)?", re.M)
AROUND_FRAGMENT = "#include <antiphon/antiphon.hpp>\nusing namespace antiphon;\nint main() {{\n{}}}\n"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def same_number(shown, printed):
    """A number of six or more digits may differ in the last one, or past the twelfth, as on another CPU."""
    shown, printed = Decimal(shown), Decimal(printed)
    _, digits, exponent = shown.as_tuple()
    allowed = max(Decimal(1).scaleb(exponent), shown * Decimal("1e-12")) if len(digits) >= 6 else 0
    return abs(shown - printed) <= allowed


def same_output(shown, printed):
    def pieces(text):
        return LONG_NUMBER.split("\n".join(line.rstrip() for line in text.strip("\n").splitlines()))
    shown, printed = pieces(shown), pieces(printed)
    return shown[::2] == printed[::2] and all(map(same_number, shown[1::2], printed[1::2]))


class Checker(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return super().check_output(want, got, optionflags) or same_output(want, got)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/antiphon").symlink_to(Path(os.environ["ANTIPHON"]).resolve())
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("console"))
def test_console_examples(page, scratch):
    for block in blocks(page, "console"):
        before, *examples = re.split(r"^\$ ", block, flags=re.M)
        assert examples and not before, f"a console block must begin with '$ ':\n{block}"
        for example in examples:
            command, shown = re.split(r"(?<!\\)\n", example, maxsplit=1)
            command = command.replace("./dev run", "antiphon")
            assert "./dev" not in command, "a command that builds or tests belongs in an sh block"
            done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                  encoding="utf-8", timeout=300)
            assert same_output(shown, done.stdout), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page, scratch):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    result = doctest.DocTestRunner(checker=Checker(), verbose=False).run(examples)
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.parametrize("source, shown", [pytest.param(*found, id=page.name) for page in PAGES
                                           for found in PROGRAM.findall(page.read_text(encoding="utf-8"))])
def test_cpp_examples(source, shown, tmp_path):
    library = Path(os.environ["ANTIPHON_LIBRARY"])
    subprocess.run([*shlex.split(os.environ.get("ANTIPHON_COMPILER", "c++")), "-std=c++20",
                    f"-I{ROOT / 'include'}", "-x", "c++", "-", "-x", "none", library,
                    f"-Wl,-rpath,{library.parent}", "-o", tmp_path / "example"],
                   input=source if "int main" in source else AROUND_FRAGMENT.format(source),
                   encoding="utf-8", check=True)
    printed = subprocess.check_output([tmp_path / "example"], encoding="utf-8")
    assert same_output(shown, printed), printed


@pytest.mark.parametrize("shown, printed, same", [
    ("x 0.123456", "x 0.123457", True),
    ("0.6931471805599453", "0.693147180559946", True),
    ("1.23456e-07", "1.23455e-07", True),
    ("0.123456", "0.123458", False),
    ("0.25", "0.26", False),
    ("1000000", "1000001", False),
    ("x 0.123456", "y 0.123456", False),
    ("0.5", "0.5\n0.5", False),
])
def test_only_last_digits_may_differ(shown, printed, same):
    assert same_output(shown, printed) == same
