"""Every format keeps its numbers whole and users' text as text."""

import csv
import html
import io
import re
import shutil
import subprocess
from dataclasses import fields, replace

import pytest
import report_results as made
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

from evenlens.report import terminal
from evenlens.report.blocks import Table
from evenlens.report.cells import P_VALUE, digits, parts
from evenlens.report.document import document
from evenlens.report.formats import render
from evenlens.results.audit import Figures
from evenlens.results.base import Skipped

every_kind = pytest.mark.parametrize("make", made.EVERY_KIND)


def printed(result, width=200, screen=False):
    console = Console(file=io.StringIO(), width=width, force_terminal=screen, color_system=None)
    terminal.show(document(result), "footer", console)
    return console.file.getvalue()


def shown_tables(result):
    sections = [section for section in document(result).sections if not section.detail]
    return [block for section in sections for block in section.blocks if isinstance(block, Table) and not block.detail]


@every_kind
@pytest.mark.parametrize("width", [60, 80, 100])
def test_the_terminal_fits_and_cuts_no_number(make, width):
    result = make()
    text = printed(result, width, screen=True)
    assert max(map(cell_len, text.splitlines())) <= width
    for table in shown_tables(result):
        figures = [part for row in table.rows for c in row if not isinstance(c, str | tuple) for part in parts(c)]
        assert [figure for figure in figures if figure not in text] == []


def test_a_screen_narrower_than_a_figure_still_gets_all_of_it():
    assert "[-0.345, -0.335]" in printed(made.fix(), width=12)


def test_piped_sentences_stay_on_one_line():
    result = made.fix()
    assert f"- {document(result).verdict[0]}" in printed(result, 80).splitlines()


@every_kind
def test_the_terminal_obeys_no_markup_or_control_character(make):
    text = printed(make(lambda name: f"[red]{name}[/x]:smile:\x1b[2J\x9b\u202e\x07"))
    assert r"[/x]:smile:\x1b[2J\x9b\u202e\x07" in text
    assert not re.search("[\x1b\x9b\u202e\x07]", text)


@every_kind
@pytest.mark.parametrize(
    "dress",
    [
        "*{}* _a_ `b` <i>c</i> | ~~d~~ &amp; \\",
        "[{}](http://example.com) ![e](f) www.example.com @someone",
        "# {}\n\n1. <h1>\n| a | b |",
        "1. {}",
        "- {}",
        "[{}]: x",
    ],
)
def test_markdown_makes_nothing_of_users_text(make, dress):
    def drawn(result):
        page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(render(result, "markdown"))
        return page.replace("<!-- -->", "")

    dressed = drawn(make(dress.format))
    assert re.findall(r"<\w+", dressed) == re.findall(r"<\w+", drawn(make()))
    assert " ".join(dress.partition("{}")[2].split()) in html.unescape(dressed)


@every_kind
def test_latex_runs_no_command_of_users(make):
    text = render(make(lambda name: f"[{name}]\\input{{x}} 5% & $_#^~"), "latex")
    assert r"{]}\textbackslash{}input\{x\} 5\% \& \$\_\#\textasciicircum{}\textasciitilde{}" in text
    assert r"\input" not in text
    assert "φ" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    body = "".join(render(make(lambda name: f"[{name}]* \\x{{ 5% &$_#^~ <|> é"), "latex") for make in made.EVERY_KIND)
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}" + body + r"\end{document}"
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-500:]


@every_kind
@pytest.mark.parametrize("start", ["=", "+", "-", "@", " =", "\t=", "\r="])
def test_no_csv_cell_is_a_formula(make, start):
    text = render(make(lambda name: f"{start}SUM(1,{name})"), "csv")
    rows = list(csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC))
    assert {len(row) for row in rows} == {7}
    assert not [cell for row in rows for cell in row if isinstance(cell, str) and re.match(r"\s*[=+@-]", cell)]


def test_csv_holds_unrounded_numbers_each_under_a_name_of_its_own():
    rows = list(csv.reader(io.StringIO(render(made.audit(size=0.123456), "csv")), quoting=csv.QUOTE_NONNUMERIC))
    found = {tuple(row[:4]): row[4:] for row in rows}
    assert len(found) == len(rows)
    skew = found["Search skew", "MinSkew and NDKL", "race / 20", "MinSkew"]
    assert skew == pytest.approx([-0.123456, -0.143456, -0.103456], abs=1e-12)
    assert found["Headline", "headline", "race.max_skew", "value"][0] == 0.123456


@pytest.mark.parametrize("kept", [field.name for field in fields(Figures) if field.name != "headline"])
def test_any_one_part_of_the_figures_makes_a_page(kept):
    whole = made.audit()
    result = made.audit(**vars(Figures(headline={}, **{kept: getattr(whole, kept)})))
    titles = {section.title for section in document(result).sections}
    assert titles - {"Sample", "Notes", "Skipped", "Signature"}
    assert "Bias audit" in render(result, "html")


def test_pictures_can_be_left_out():
    result = made.fix()
    assert "data:image/jpeg" in render(result, "html")
    private = render(result, "html", images=False)
    assert "data:image" not in private
    assert "Female, Black" in private


def test_a_long_list_of_skipped_files_is_counted_in_the_terminal_and_named_in_the_page():
    result = made.audit(skipped=tuple(Skipped(f"bad{i}.jpg", "cut short") for i in range(30)))
    assert "30 items skipped" in printed(result)
    assert "bad29.jpg" not in printed(result)
    assert "bad29.jpg" in render(result, "html")


def test_a_huge_table_is_cut_in_the_page_and_whole_in_the_spreadsheet():
    result = replace(made.written(), skipped=tuple(Skipped(f"bad{i}.jpg", "cut short") for i in range(3000)))
    assert "The first 1,000 of 2,990 rows" in render(result, "html")
    assert "bad2999.jpg" not in render(result, "html")
    assert "bad2999.jpg" in render(result, "csv")


def test_a_small_p_is_never_printed_as_zero():
    assert [digits(p, P_VALUE) for p in (0.0002, 0.001, 0.05)] == ["<0.001", "0.001", "0.050"]
