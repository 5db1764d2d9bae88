"""The notebooks: their parameters, running them, and tidying them for the page."""

import ast
import copy
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import yaml
from nbformat import NotebookNode

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.resources import SHIPPED


class ChapterError(Exception):
    """A chapter raised an error."""


def _tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


@dataclass(frozen=True)
class Chapter:
    source: Path

    @property
    def name(self) -> str:
        return self.source.stem.split("_", 1)[-1]

    @property
    def file(self) -> str:
        return f"notebooks/{self.source.stem}.ipynb"

    @cached_property
    def notebook(self) -> NotebookNode:
        notebook = jupytext.read(self.source)
        notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        return notebook

    @cached_property
    def defaults(self) -> dict[str, Any]:
        (cell,) = _tagged(self.notebook, "parameters")
        assignments = [line for line in ast.parse(cell.source).body if isinstance(line, ast.Assign)]
        return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in assignments}

    def execute(self, run: Path, parameters: Mapping[str, Any]) -> None:
        import papermill

        target = run / self.file
        target.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(self.notebook, target)
        logging.getLogger("papermill").setLevel(logging.ERROR)
        try:
            # A relative run lets the notebook be run again wherever its folder ends up.
            options = {"cwd": target.parent, "progress_bar": False, "request_save_on_cell_execute": False}
            options["extra_arguments"] = ["--log-level=CRITICAL", "--HistoryManager.enabled=False"]
            papermill.execute_notebook(target, target, {**parameters, "run": ".."}, **options)
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            raise ChapterError(f"the {self.name} chapter failed:\n{error}") from None

    def placeholder(self) -> NotebookNode:
        """A page for a chapter that was not asked for."""
        title = self.notebook.cells[0].source.splitlines()[0]
        text = (
            f"{title}\n\nThis chapter was left out of the build. Add `--only {self.name}`, or build without `--only`."
        )
        return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)], metadata=self.notebook.metadata)


def all_chapters() -> list[Chapter]:
    """In the order of the table of contents, but with the findings last, as they read the others' results."""
    contents = yaml.safe_load((SHIPPED / "_toc.yml").read_bytes())
    sources = [SHIPPED / "notebooks" / f"{page['file']}.py" for part in contents["parts"] for page in part["chapters"]]
    return sorted((Chapter(source) for source in sources if source.is_file()), key=lambda each: each.name == "findings")


def for_the_page(executed: NotebookNode) -> NotebookNode:
    """Fold the code away, move the answer under the question, and drop logs, local paths and cells that never ran."""
    notebook = copy.deepcopy(executed)
    notebook.metadata.pop("widgets", None)  # their presence would load scripts from the network
    notebook.metadata.pop("papermill", None)
    cells = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if not {"parameters", "injected-parameters"} & set(tags):
            cells.append(cell)
        if cell.cell_type == "code":
            stopped = any(output.get("ename") == "SystemExit" for output in cell.outputs)
            cell.outputs = [output for output in cell.outputs if "text/html" in output.get("data", {})]
            for output in cell.outputs:
                output.data = {"text/html": output.data["text/html"]}
            cell.metadata = {"tags": [*tags, "hide-input"]}
            if stopped:
                break
    notebook.cells = cells
    for cell in _tagged(notebook, "answer"):
        cell.metadata.tags = ["remove-input"]
        notebook.cells.remove(cell)
        notebook.cells.insert(1, cell)
    return notebook


def parse_value(text: str) -> Any:
    """A parameter as typed on the command line."""
    return {"true": True, "false": False}.get(text.lower(), int(text) if text.removeprefix("-").isdecimal() else text)
