"""What a notebook writes on. Everything shown is escaped, so a catalogue's text stays text."""

import base64
import io
import json
import re
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib._util.files import replacing, write_csv, write_text
from minhwa_lib.analysis.overlay import overlay
from minhwa_lib.protocols.needs import missing, unmet
from minhwa_lib.protocols.outcomes import Predictions
from minhwa_lib.report import figures, tables, wording
from minhwa_lib.report.ledger import Ledger

if TYPE_CHECKING:
    from minhwa_lib.study.study import Study

STYLE = Path(__file__).with_name("page.css")
STUDY_PARAMETERS = ("seed", "device", "precision", "encoder", "resamples")
PUBLISHED_NOTE = " *Published figures were measured on the paper's corpus, not on this one."


def _refuse_unknown_parameters() -> None:
    """Papermill only warns of a misspelt name. Its cell of values follows the cell of defaults."""
    cells = getattr(get_ipython(), "user_ns", {}).get("In", [])
    for defaults, given in pairwise(cells):
        if given.startswith("# Parameters\n"):
            known, named = (re.findall(r"^(\w+) =", cell, re.M) for cell in (defaults, given))
            for name in sorted(set(named) - set(known)):
                raise InputError(f"unknown parameter {name!r}; {suggest(name, known)}")


def open_chapter(chapter: str, parameters: Mapping[str, Any]) -> "Page":
    """The page of one chapter, given the notebook's variables. If the corpus cannot support it, say so and stop."""
    _refuse_unknown_parameters()
    figures.use_theme()
    warnings.filterwarnings("ignore", "Glyph .* missing|To exit: use|IProgress not found")
    display({"text/html": f"<style>{STYLE.read_text('utf-8')}</style>"}, raw=True)
    page = Page(chapter, parameters)
    if chapter != "findings":
        page.stop_if(" ".join(unmet(page.study.corpus, chapter)))
    return page


class Page(Ledger):
    def __init__(self, chapter: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(chapter, Path(parameters["run"]).absolute())
        self.parameters = {name: parameters[name] for name in ("manifest", *STUDY_PARAMETERS) if name in parameters}
        self.public = bool(parameters.get("public"))
        self._counts = {"Figure": 0, "Table": 0}

    @cached_property
    def study(self) -> "Study":
        from minhwa_lib.study.provenance import provenance
        from minhwa_lib.study.study import Study

        study, results = Study(**self.parameters), self.run / "results"
        record = provenance(study.listed, study.runtime, study.clip.checkpoint.name, study.seed, study.resamples)
        write_text(results / "provenance.json", json.dumps(record, indent=2, ensure_ascii=False))
        write_csv(pd.DataFrame({"id": study.ids, "fold": study.folds}), results / "folds.csv", excel=False)
        skipped = pd.DataFrame(study.corpus.skipped.items(), columns=["id", "reason"])
        write_csv(skipped, results / "skipped.csv", excel=False)
        self._save()
        return study

    @cached_property
    def showable(self) -> np.ndarray:
        """For each painting, whether its picture and text may appear. A public book shows redistributable ones."""
        return self.study.corpus.paintings["redistributable"].to_numpy(bool) | (not self.public)

    def html(self, markup: str, kind: str = "") -> None:
        """Show markup that the caller has already escaped."""
        display({"text/html": f'<div class="minhwa {kind} tex2jax_ignore mathjax_ignore">{markup}</div>'}, raw=True)

    def say(self, *sentences: str) -> None:
        self.html(f"<p>{escape(' '.join(filter(None, sentences)))}</p>")

    def note(self, text: str) -> None:
        """An aside, in which backticks mark code."""
        self.html("<p>" + re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)) + "</p>", "note")

    def answer(self, *sentences: str) -> None:
        """This run's answer to the chapter's question. The book moves it to the top of the page."""
        about = self.provenance
        source = (
            f"Computed from: {about['title']}." + " These are generated pictures, not real ones." * about["generated"]
        )
        self.html(f"<p>{escape(' '.join(filter(None, sentences)))}</p><p><small>{escape(source)}</small></p>", "answer")

    def stop_if(self, reason: str | None) -> None:
        """End the chapter here, without failing the build."""
        if reason:
            self.html("<p>This collection cannot answer the question yet.</p>", "answer stopped")
            self.note(reason)
            raise SystemExit(0)

    def has(self, need: str) -> bool:
        """Whether the corpus meets a need of one section. If not, say how to supply it."""
        return self.allows(missing(self.study.corpus, need))

    def allows(self, reason: str | None) -> bool:
        """True if nothing stands in a section's way. Otherwise show what does."""
        if reason:
            self.note(reason)
        return not reason

    def _numbered(self, kind: str, caption: str) -> tuple[str, str]:
        self._counts[kind] += 1
        number = self._counts[kind]
        return f"{self.chapter}-{number}", f"<figcaption><b>{kind} {number}.</b> {escape(caption)}</figcaption>"

    def table(self, table: pd.DataFrame, caption: str) -> None:
        if table.empty:
            return
        name, legend = self._numbered("Table", caption)
        self.html(f'<figure><div class="scrolls" tabindex="0">{tables.to_html(table)}</div>{legend}</figure>')
        if self.public:
            write_text(self.run / "tables" / f"{name}.tex", tables.to_latex(table, caption))

    def results(self, rows: pd.DataFrame, caption: str) -> None:
        """Show rows from `scores` or `differences` as a table."""
        if len(rows):
            self.table(tables.results_table(rows), caption + PUBLISHED_NOTE * bool(rows["published"].notna().any()))

    def figure(self, figure: Figure, caption: str, alt: str, photograph: bool = False) -> None:
        name, legend = self._numbered("Figure", caption)
        picture, kind = io.BytesIO(), "jpeg" if photograph else "png"
        figure.savefig(picture, format=kind, pil_kwargs={"quality": 85} if photograph else {"compress_level": 3})
        source = f"data:image/{kind};base64,{base64.b64encode(picture.getvalue()).decode()}"
        width = round(figure.get_figwidth() * 100)
        self.html(f'<figure><img src="{source}" width="{width}" alt="{escape(alt)}">{legend}</figure>')
        if self.public:
            with replacing(self.run / "figures" / f"{name}.pdf") as scratch:
                figure.savefig(scratch, format="pdf")

    def plot(self, rows: pd.DataFrame, caption: str, panel: str = "protocol") -> None:
        """Show rows from `scores` or `differences` as dots with intervals."""
        if len(rows):
            values = (
                f"{wording.name(row['model'])} {row['variant']} {wording.estimate(row)}" for _, row in rows.iterrows()
            )
            self.figure(figures.intervals(rows, panel), caption, f"Dots with 95% intervals: {'; '.join(values)}.")

    def gallery(
        self, rows: Iterable[int], titles: Iterable[str], caption: str, heats: Iterable[Any] = (), **layout: Any
    ) -> None:
        """Paintings, each tinted by its heat if it has one. Choose the rows among those that are `showable`."""
        rows, titles = list(rows), list(titles)
        if not rows or not self.showable[rows].all():
            return self.note("The pictures are left out: the manifest does not mark them `redistributable`.")
        images = [self.study.preview(row) for row in rows]
        for position, heat in enumerate(heats):
            images[position] = images[position] if heat is None else overlay(images[position], heat)
        alt = f"{wording.counted(len(rows), 'painting')}: {'; '.join(titles)}".replace("\n", ", ")
        self.figure(figures.gallery(images, titles, **layout), caption, alt, photograph=True)

    def worklist(self, name: str, table: pd.DataFrame, caption: str, shown: int = 8) -> pd.DataFrame:
        """Write a list of records for a spreadsheet, after the catalogue's own columns, and show its first rows."""
        corpus, table = self.study.corpus, table[self.showable[table.index.to_numpy(int)]]
        ours = table.round(3).add_prefix("minhwa ").reset_index(drop=True)
        theirs = corpus.paintings[["id"]] if self.public else corpus.catalogue
        write_csv(
            pd.concat([theirs.loc[table.index].reset_index(drop=True), ours], axis=1),
            self.run / "results" / f"{name}.csv",
        )
        first = table.head(shown).rename(columns=str.capitalize)
        first.insert(
            0,
            "Record",
            [
                f"{self.study.ids[row]}\n{figures.short(corpus.paintings['name'][row], 50)}".strip()
                for row in first.index
            ],
        )
        self.table(first, f"{caption} results/{name}.csv has all {len(table):,}.")
        return table

    def keep(self, *all_predictions: Predictions) -> None:
        """Write out-of-fold predictions to the run."""
        for found in all_predictions:
            classes = np.array(found.classes)
            table = pd.DataFrame({"id": self.study.ids[found.rows], "fold": found.folds, "truth": classes[found.truth]})
            table["predicted"] = classes[found.predicted]
            table[[f"p({name})" for name in classes]] = found.probabilities.astype(float).round(5)
            name = re.sub(r"[^\w]+", "-", "-".join(filter(None, (self.chapter, *found.name))))
            write_csv(table, self.run / "results" / "predictions" / f"{name}.csv", excel=False)
