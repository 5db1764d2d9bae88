"""Notebooks, parameters and charts, with no kernel."""

import ast
import inspect
import io
import re
from importlib import import_module

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from minhwa_lib import InputError, build
from minhwa_lib.analysis.claims import declarations
from minhwa_lib.cli import one_value_per_option
from minhwa_lib.publish.chapters import Chapter, all_chapters
from minhwa_lib.publish.pages import LACKS, WIDGET, for_the_lab, for_the_page, tagged
from minhwa_lib.report import figures, tables

PUBLIC_MODULES = ["minhwa_lib", *(f"minhwa_lib.{name}" for name in ("models", "study", "report", "deploy"))]
DOLLARS = "$a_b_c$"  # as mathematics, this is an error


@pytest.mark.parametrize("chapter", all_chapters(), ids=lambda chapter: chapter.name)
def test_a_chapter_imports_public_modules_and_tests_the_claims_that_it_declares(chapter):
    tree = ast.parse(chapter.source.read_text("utf-8"))
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert imported <= set(PUBLIC_MODULES)
    assert not [node for node in ast.walk(tree) if isinstance(node, ast.If)]
    texts = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    declared = declarations().get(chapter.name)
    assert set(declared.claims if declared else ()) <= texts


@pytest.mark.parametrize("chapter", all_chapters(), ids=lambda chapter: chapter.name)
def test_the_lab_shows_no_markup_and_the_book_keeps_its_links(chapter):
    for cell in (cell for cell in chapter.notebook.cells if cell.cell_type == "code"):
        cell.outputs = []
    lab = for_the_lab(chapter.notebook)
    assert not re.search(r"\{(term|doc|cite:.)\}", "".join(cell.source for cell in lab.cells))
    prose = [
        [cell.source for cell in each.cells if cell.cell_type == "markdown"]
        for each in (chapter.notebook, for_the_page(lab))
    ]
    assert prose[0] == prose[1]


def test_a_skipped_section_gives_its_reason_once_and_promises_no_more():
    def skipped():
        return new_code_cell(outputs=[new_output("display_data", {"text/html": f'{LACKS}">No crops.</div>'})])

    cells = [new_markdown_cell("## Boxes"), skipped(), new_markdown_cell("The next table shows"), skipped()]
    page = for_the_page(new_notebook(cells=[*cells, new_markdown_cell("## More"), skipped()]))
    assert [cell.source or len(cell.outputs) for cell in page.cells] == ["## Boxes", 1, "## More", 1]


def test_a_progress_bar_leaves_nothing_on_the_page():
    bar = new_output("display_data", {WIDGET: {"model_id": "1"}, "text/plain": "Output()"})
    assert for_the_page(new_notebook(cells=[new_code_cell(outputs=[bar])])).cells[0].outputs == []


@given(st.text(max_size=20), st.integers())
def test_any_value_goes_into_the_one_parameters_cell(tmp_path_factory, text, number):
    file = tmp_path_factory.getbasetemp() / "mine.py"
    file.write_text(
        '# %% tags=["parameters"]\nnote = "한글"; manifest: str = (\n None)  # kept\nrun = str(1)\n', "utf-8"
    )
    (cell,) = tagged(
        Chapter(file, own=True).with_parameters({"manifest": text, "run": text, "seed": number}), "parameters"
    )
    exec(cell.source, found := {})
    assert [found[name] for name in ("note", "manifest", "run", "seed")] == ["한글", text, text, number]
    assert "# kept" in cell.source


def public_definitions():
    for module in map(import_module, PUBLIC_MODULES):
        for name in module.__all__:
            definition = getattr(module, name)
            if not inspect.ismodule(definition) and definition is not InputError:
                yield definition


@pytest.mark.parametrize("definition", list(public_definitions()), ids=lambda each: each.__name__)
def test_a_public_docstring_lists_its_parameters_and_has_an_example(definition):
    assert ">>>" in definition.__doc__
    assert "+SKIP" not in definition.__doc__
    # A model's shared settings are listed once, on the class that it takes them from or names.
    family = [*getattr(definition, "__mro__", [definition]), import_module("minhwa_lib.models").Concatenation]
    headings = {
        name
        for each in family
        for line in (inspect.getdoc(each) or "").splitlines()
        for name in line.strip("*").partition(" :")[0].split(", ")
    }
    assert set(inspect.signature(definition).parameters) <= headings


def drawn(figure):
    figure.savefig(io.BytesIO())
    return figure


def test_a_readers_log_axis_keeps_its_powers_and_a_catalogues_dollars_stay_text():
    with mpl.rc_context():
        figures.use_theme()
        axes = Figure().subplots()
        axes.semilogy([1e-3, 1e3])
        drawn(axes.figure)
        assert all(label.get_parse_math() and "10^" in label.get_text() for label in axes.get_yticklabels())

        table = pd.DataFrame([[0.5, 0.2]] * 2, [DOLLARS, "b"], [DOLLARS, "b"])
        works = pd.DataFrame(
            {"era": [DOLLARS, "b"] * 4, "saturation": np.arange(8), "among": [DOLLARS] * 4 + ["b"] * 4}
        )
        for figure in (
            figures.bars(table, DOLLARS),
            figures.heat_map(table),
            figures.trend(works, [DOLLARS, "b"], DOLLARS),
        ):
            assert DOLLARS in {text.get_text() for text in drawn(figure).findobj(mpl.text.Text)}


def test_latex_keeps_text_as_text():
    latex = tables.to_latex(pd.DataFrame({"a_b": ["50% & <1\n\\input{x}"], "n": [1200]}), "#1 {x}")
    assert r"\caption{\#1 \{x\}}" in latex
    assert r"a\_b & n" in latex
    assert r"50\% \& $<$1; \textbackslash input\{x\} & 1,200" in latex


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parameters": {"sead": 1}}, "did you mean 'seed'"),
        ({"parameters": {"seed": "one"}}, "not of type int"),
        ({"only": ["fussion"]}, "did you mean 'fusion'"),
        ({"manifest": "absent.yml"}, "absent.yml"),
        ({"chapters": ["absent.py"]}, r"absent\.py: No such file"),
        ({"chapters": ["10_fusion.py"]}, "already has a page named fusion"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        build(out=tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()


def test_options_take_several_values():
    typed = "build --only fusion my_own m.yml -p seed 1 --out run"
    assert (
        " ".join(one_value_per_option(typed.split())) == "build --only fusion --only my_own m.yml -p seed=1 --out run"
    )
