"""The manual's tables of limits, of the paper's equations and of folders agree with the code."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def text_of(*patterns):
    return "\n".join(path.read_text(encoding="utf-8") for pattern in patterns for path in ROOT.glob(pattern))


def test_every_limit_is_listed():
    headers = text_of("include/**/*.hpp", "apps/**/*.hpp")
    declared = re.findall(r"inline constexpr \S+ ((?:max|min)_\w+)", headers)
    assert set(re.findall(r"`((?:max|min)_\w+)`", text_of("docs/limits.md"))) == set(declared)


def test_every_equation_has_a_function_and_test_that_exist():
    rows = [line.split("|")[1:-1] for line in text_of("docs/paper.md").splitlines() if line.startswith("| ")]
    assert {int(number) for row in rows for number in re.findall(r"\((\d+)\)", row[0])} == set(range(1, 29))
    headers, tests = text_of("include/**/*.hpp"), text_of("tests/**/*.cpp")
    for _, _, functions, _, test in rows[1:]:
        for name in re.findall(r"`(\w+)`", functions):
            assert re.search(rf"\b{name}\b", headers), name
        assert test.strip(' "') in tests


def test_a_folder_includes_only_those_above_it_in_the_architecture():
    folders = re.findall(r"^\| `lib/(\w+)/`", text_of("docs/architecture.md"), re.M)
    assert set(folders) | {"package"} == {path.name for path in ROOT.glob("lib/*") if path.is_dir()}

    def included(pattern):
        return set(re.findall(r'#include "(\w+)/', text_of(pattern))) & set(folders)

    for place, folder in enumerate(folders):
        assert included(f"lib/{folder}/**/*pp") <= set(folders[:place + 1]), folder
    assert included("apps/**/*pp") <= {"text"}
