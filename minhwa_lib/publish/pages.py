"""An executed notebook has two readers: JupyterLab, and the book."""

import copy
import re
from functools import cache

from nbformat import NotebookNode
from pybtex.database import parse_file

from minhwa_lib._util.resources import SHIPPED

LACKS = '<div class="minhwa note lacks'
WIDGET = "application/vnd.jupyter.widget-view+json"
_ROLE = re.compile(r"\{(term|doc|cite:[pt])\}`([^`<]+?)(?:\s*<[^`]+>)?`")


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


@cache
def _citations() -> dict[str, tuple[str, str]]:
    """Authors and year, by key."""
    citations = {}
    for key, entry in parse_file(SHIPPED / "book" / "references.bib").entries.items():
        first, *others = [" ".join(person.last_names).strip("{}") for person in entry.persons.get("author", [])] or [
            key
        ]
        citations[key] = first + " and others" * bool(others), entry.fields.get("year", "n.d.")
    return citations


def _plain(role: re.Match[str]) -> str:
    kind, text = role.groups()
    if text not in _citations() or not kind.startswith("cite"):
        return text
    authors, year = _citations()[text]
    return f"{authors} ({year})" if kind == "cite:t" else f"({authors}, {year})"


def for_the_lab(notebook: NotebookNode) -> NotebookNode:
    """JupyterLab knows no MyST roles, so they become plain words. Each cell keeps its original for the book."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and _ROLE.search(cell.source):
            cell.metadata["myst"] = cell.source
            cell.source = _ROLE.sub(_plain, cell.source)
    return notebook


def _markup(output: NotebookNode) -> str:
    return output.get("data", {}).get("text/html", "")


def _drop_with_its_lead_in(cells: list[NotebookNode]) -> None:
    """Remove the last cell, and prose that introduces a result which is not there."""
    cells.pop()
    if cells[-1].cell_type == "markdown" and not re.search(r"^#", cells[-1].source, re.MULTILINE):
        cells.pop()


def _shown_outputs(cell: NotebookNode, reasons: set[str]) -> list[NotebookNode]:
    """Everything but logs, live widgets, and a reason for skipping a cell that this section has already given."""
    shown = []
    for output in cell.outputs:
        markup = _markup(output)
        if output.output_type == "error" or output.get("name") == "stderr" or markup in reasons:
            continue
        if WIDGET in output.get("data", {}) and not markup:  # such as a progress bar
            continue
        if markup.startswith(LACKS):
            reasons.add(markup)
        if "data" in output:
            output.data = {kind: value for kind, value in output.data.items() if kind != WIDGET}
        shown.append(output)
    return shown


def for_the_page(executed: NotebookNode) -> NotebookNode:
    """Fold the code away, move the answer under the question, and drop logs, local paths and cells that never ran."""
    notebook = copy.deepcopy(executed)
    notebook.metadata.pop("widgets", None)  # their presence would load scripts from the network
    notebook.metadata.pop("papermill", None)
    cells, reasons = [], set[str]()
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if "parameters" not in tags:
            cells.append(cell)
        if cell.cell_type == "markdown":
            cell.source = cell.metadata.pop("myst", cell.source)
            reasons = set() if cell.source.startswith("#") else reasons
        elif cell.cell_type == "code":
            stopped = any(output.get("ename") == "SystemExit" for output in cell.outputs)
            skipped = any(_markup(output).startswith(LACKS) for output in cell.outputs)
            cell.outputs = _shown_outputs(cell, reasons)
            cell.metadata = {"tags": [*tags, "hide-input"]}
            if stopped:
                break
            if skipped and not cell.outputs:
                _drop_with_its_lead_in(cells)
    notebook.cells = cells
    for cell in tagged(notebook, "answer"):
        cell.metadata.tags = ["remove-input"]
        notebook.cells.remove(cell)
        notebook.cells.insert(1, cell)
    return notebook
