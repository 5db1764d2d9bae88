"""The notebooks: their parameters, and running them."""

import ast
import copy
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import yaml
from nbformat import NotebookNode
from nbformat.sign import NotebookNotary

from minhwa_lib._util.errors import ChapterError, InputError
from minhwa_lib._util.resources import SHIPPED
from minhwa_lib.analysis.claims import SUFFIX, chapter_name
from minhwa_lib.publish.pages import for_the_lab, tagged

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def _assignments(source: str) -> dict[str, ast.expr]:
    found = {}
    for line in ast.parse(source).body:
        match line:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                found[name] = value
    return found


def _with_values(source: str, values: Mapping[str, Any]) -> str:
    """A parameters cell with other values and the same comments. Names that it lacks are added."""
    text, assigned = source.encode(), _assignments(source)
    starts = [0, 0, *accumulate(map(len, text.splitlines(keepends=True)))]  # by line number, in bytes as ast counts
    for name, old in sorted(assigned.items(), key=lambda item: (item[1].lineno, item[1].col_offset), reverse=True):
        if name in values:
            start, end = starts[old.lineno] + old.col_offset, starts[old.end_lineno or 0] + (old.end_col_offset or 0)
            text = text[:start] + repr(values[name]).encode() + text[end:]
    added = [f"{name} = {value!r}" for name, value in values.items() if name not in assigned]
    return "\n".join([text.decode(), *added]).strip()


@dataclass(frozen=True)
class Chapter:
    """One of the book's notebooks, or a user's `own`."""

    source: Path
    own: bool = False

    @property
    def name(self) -> str:
        return chapter_name(self.source)

    @property
    def page(self) -> str:
        return self.source.name.partition(".")[0]

    @property
    def file(self) -> str:
        return f"notebooks/{self.page}.ipynb"

    @property
    def texts(self) -> list[str]:
        """The notebook and its declaration."""
        files = self.source, self.source.with_name(self.page + SUFFIX)
        return [file.read_text("utf-8-sig") for file in files if file.is_file()]

    @cached_property
    def notebook(self) -> NotebookNode:
        """It starts with a title, and has one parameters cell."""
        try:
            notebook = jupytext.reads(self.source.read_text("utf-8-sig"), self.source.suffix)
        except Exception as error:  # each format's reader has errors of its own
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self.source}: {cause}; a chapter is a Jupytext script or a notebook") from None
        notebook.metadata = nbformat.from_dict(KERNEL)
        cells = notebook.cells = [
            cell for cell in notebook.cells if cell not in tagged(notebook, "injected-parameters")
        ]
        if not (cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# ")):
            cells.insert(0, nbformat.v4.new_markdown_cell(f"# {self.name.replace('_', ' ').capitalize()}"))
        if not tagged(notebook, "parameters"):
            cells.insert(1, nbformat.v4.new_code_cell(metadata={"tags": ["parameters"]}))
        return notebook

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The parameters that are plain values."""
        try:
            assigned = _assignments(tagged(self.notebook, "parameters")[0].source)
        except SyntaxError as error:
            raise InputError(f"{self.source}: line {error.lineno} of its parameters cell: {error.msg}") from None
        defaults = {}
        for name, value in assigned.items():
            with suppress(ValueError):
                defaults[name] = ast.literal_eval(value)
        return defaults

    def with_parameters(self, values: Mapping[str, Any], notebook: NotebookNode | None = None) -> NotebookNode:
        """The values go into the parameters cell itself, so that there is one cell to edit."""
        notebook = copy.deepcopy(notebook or self.notebook)
        cell = tagged(notebook, "parameters")[0]
        cell.source = _with_values(cell.source, values)
        return notebook

    def store(self, notebook: NotebookNode, folder: Path) -> None:
        """Write a notebook whose `run` is the folder, wherever that is moved to."""
        target = folder / self.file
        target.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(for_the_lab(self.with_parameters({"run": ".."}, notebook)), target)
        # As Jupyter does for a notebook that it has run: without this, it shows no output that has a script.
        with suppress(OSError):
            notary = NotebookNotary()
            notary.sign(nbformat.read(target, nbformat.NO_CONVERT))
            notary.store.close()

    def execute(self, run: Path, parameters: Mapping[str, Any]) -> None:
        import papermill

        logging.getLogger("papermill").setLevel(logging.ERROR)
        notebook = self.with_parameters({**parameters, "run": str(run)})
        options = ["--log-level=CRITICAL", "--HistoryManager.enabled=False"]
        try:
            # Papermill is given no path to write to, as it would read braces in one as a template.
            done = papermill.execute_notebook(
                notebook, None, cwd=self.source.parent, progress_bar=False, extra_arguments=options
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            raise ChapterError(f"the {self.name} chapter failed:\n{error}") from None
        self.store(done, run)

    def placeholder(self) -> NotebookNode:
        """A page for a chapter that was not asked for."""
        title = self.notebook.cells[0].source.splitlines()[0]
        text = f"This chapter was left out of the build. Add `--only {self.name}`, or build without `--only`."
        cell = nbformat.v4.new_markdown_cell(f"{title}\n\n{text}")
        return nbformat.v4.new_notebook(cells=[cell], metadata=self.notebook.metadata)


def all_chapters(own: Iterable[str | Path] = ()) -> list[Chapter]:
    """The book's, then the user's own, with the findings last, as they read the others' results."""
    contents = yaml.safe_load((SHIPPED / "_toc.yml").read_bytes())
    pages = [page["file"] for part in contents["parts"] for page in part["chapters"]]
    sources = [SHIPPED / "notebooks" / f"{page}.py" for page in pages]
    chapters = [Chapter(source) for source in sources if source.is_file()]
    taken = {chapter_name(source) for source in sources} | {"index", "genindex", "search", "provenance"}
    for chapter in (Chapter(Path(file).absolute(), own=True) for file in own):
        if not re.fullmatch(r"\w[\w-]*", chapter.page):
            raise InputError(f"{chapter.source}: name a chapter's file with letters, digits, - and _ only")
        if chapter.name.casefold() in taken:
            raise InputError(f"{chapter.source}: the book already has a page named {chapter.name}; rename the file")
        taken.add(chapter.name.casefold())
        chapters.append(chapter)
    return sorted(chapters, key=lambda chapter: chapter.name == "findings")
