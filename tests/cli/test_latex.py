"""LaTeX tables, through the real pdflatex."""
import os
import re
import subprocess

import pytest


@pytest.fixture
def compiled(run, tmp_path):
    """A command's table, after checking that it fits the page of an article at each size of type."""
    def call(line, *words):
        run(line, *words, "-o", "table.tex")
        for size in (10, 11, 12):
            (tmp_path / "paper.tex").write_text(
                rf"\documentclass[{size}pt]{{article}}\begin{{document}}Text.\input{{table}}\end{{document}}")
            done = subprocess.run(["pdflatex", "-draftmode", "-interaction=nonstopmode", "paper"],
                                  cwd=tmp_path, stdout=subprocess.DEVNULL)
            log = (tmp_path / "paper.log").read_text(errors="replace")
            assert not re.findall(r"^!.*|Overfull.*|Float too large.*|Missing character.*", log, re.M)
            assert done.returncode == 0
        return (tmp_path / "table.tex").read_text(encoding="utf-8")
    return call


def caption_of(table):
    return re.search(r"\\caption\{(.*)\}", table)[1]


def test_each_commands_table_fits_a_page(compiled, examples, command):
    assert re.match(r"[A-Z][a-z]+ ", caption_of(compiled(examples[command])))


@pytest.mark.parametrize("line", [
    "channel",
    "simulate -c or -N 40 -M 20 -s 2 --theta 0.2 --trials 100 --theory",
    "error -c or:p0=0.05,p1=0.9 -N 500..90000/40 -M 1e12 -s 5 --theta 0.1 --digits 17",
    "table -c or -s 1 --theta 0..1/2000",
    "table -c adder:cap=300 --values 1..301 -s 1,2 --theta 0.5",
])
def test_wide_and_long_tables_fit_too(compiled, line):
    assert caption_of(compiled(line))


def test_a_table_in_parts_holds_every_cell_beside_the_inputs_of_its_row(compiled, rows):
    line = "error -c or:p0=0.05,p1=0.9 -N 1001..1040 -M 5000 -s 5 --theta 0.1,0.2"
    parts = re.findall(r"\\hline\n([^\n]*(?:\n[^\\][^\n]*)*)\n\\hline\n\\end", compiled(line))
    cells = {}
    for text in "\n".join(parts).splitlines():
        n, theta, *results = text.removesuffix(r" \\").split(" & ")
        numbers = (re.sub(r" \\times 10\^\{(.*)\}", r"e\1", each.strip("$")) for each in results)
        cells.setdefault((n, theta), []).extend(map(float, numbers))
    assert len(parts) > 3
    for row in rows(line):
        for name in ("threshold", "error_lower", "error_upper", "false_alarm", "capacity_nats"):
            assert pytest.approx(float(row[name]), rel=1e-3) in cells[row["N"], row["theta"]]


@pytest.mark.parametrize("name, shown", [
    ("νευρώνας Ω.csv", r"$\nu$$\epsilon$"),
    ("Müller Łódź.csv", "Müller Łódź"),
    ("神経ð.csv", "U+795E"),
    (os.fsdecode(b"caf\xe9.csv"), "caf?"),
    ("W" * 90 + "&#%_{}^~\\[*.csv", "WWW"),
    ("".join(map(chr, range(0xA0, 0x110))), "À"),
    ("".join(map(chr, range(0x110, 0x180))), "ě"),
    ("".join(map(chr, range(0x391, 0x3CF))), r"\Omega"),
], ids=range(8))
def test_any_file_name_compiles_in_a_caption_and_in_a_cell(compiled, tmp_path, name, shown):
    (tmp_path / name).write_text("0.9,0.1\n0.2,0.8\n")
    assert shown in caption_of(compiled("table -s 1 --theta 0.2,0.5 -c", name))
    assert shown in compiled("table -s 1 --theta 0.5 -c or -c", name)


def test_a_caption_gives_the_constant_inputs_and_not_the_obvious(run):
    table = run("optimum -c or -s 1,1e6 --rule neuronal --columns s,theta --format latex").stdout
    assert caption_of(table) == "Capacity at the best link probability (channel or; rule: neuronal)."
    assert "$s$ & $\\theta$ \\\\\n" in table and "\n$10^{6}$ & " in table
