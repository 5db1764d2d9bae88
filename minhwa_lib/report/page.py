"""What a notebook writes on. Everything shown is escaped, so a catalogue's text stays text."""

import base64
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib._util.files import replacing, safe_name, write_csv, write_text
from minhwa_lib._util.words import counted, short
from minhwa_lib.analysis.claims import Declaration, declarations
from minhwa_lib.analysis.overlay import overlay
from minhwa_lib.protocols.outcomes import Name
from minhwa_lib.report import figures, kernel, tables, wording
from minhwa_lib.report.findings import read_provenance
from minhwa_lib.report.ledger import Ledger, flattery
from minhwa_lib.report.workspace import SHARED_PARAMETERS, working_folder
from minhwa_lib.study.detected import with_detected_motifs
from minhwa_lib.study.study import Study

PUBLISHED_NOTE = " *Published figures were measured on the paper's corpus, not on this one."


def open_chapter(chapter: str, parameters: Mapping[str, Any]) -> "Page":
    """The page of one chapter. If the collection lacks what the chapter declares that it needs, say so and stop.

    Parameters
    ----------
    chapter
        Its file's name, less any number and the suffix.
    parameters
        The notebook's `globals()`. They hold `run`, and may hold any parameter of `Study`.

    Examples
    --------
    >>> page = open_chapter("mine", {"manifest": manifest, "run": scratch, "resamples": 200})
    {...}
    >>> page.scores([page.study.classify("image")])[["model", "metric"]].to_numpy().tolist()
    [['image', 'macro_f1']]
    """
    kernel.prepare(parameters)
    declaration = (declarations() | declarations(Path.cwd())).get(chapter, Declaration())
    page = Page(chapter, parameters, declaration)
    if page.run != Path(parameters["run"]).resolve():
        page.note(f"A finished run is read-only, so this notebook writes to the folder `{page.run.name}` beside it.")
    page.stop_unless(*declaration.needs)
    return page


def _baseline(ours: Name, theirs: Name) -> str:
    """The first part of a baseline's name that differs from ours."""
    differing = (part for part in ("model", "protocol", "label") if getattr(ours, part) != getattr(theirs, part))
    return str(getattr(theirs, next(differing, "model")))


class Page:
    """A chapter's `study`, the `ledger` of its results in the folder `run`, and the ways to show them."""

    def __init__(self, chapter: str, parameters: Mapping[str, Any], declaration: Declaration) -> None:
        self.run = working_folder(parameters["run"])
        self._chapter, self._declaration = chapter, declaration
        self._parameters = {name: parameters[name] for name in SHARED_PARAMETERS if name in parameters}
        self._counts: Counter[str] = Counter()

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self._chapter, self.run, Study(**self._parameters), self._declaration.claims)

    @property
    def study(self) -> Study:
        return self.ledger.study

    def stop_unless(self, *needs: str, study: Study | None = None) -> None:
        """End the chapter here, without failing the build, if the collection lacks something.

        Parameters
        ----------
        *needs
            As in `Study.lacks`.
        study
            By default, the page's.
        """
        if needs and (reason := (study or self.study).lacks(*needs)):
            kernel.show("<p>This collection cannot answer the question yet.</p>", "answer stopped")
            self.note(reason)
            raise SystemExit(0)

    def study_with_objects(self) -> Study:
        """The study or, if its catalogue names too few objects, one whose keywords are its detected motifs."""
        if not self.study.lacks("objects"):
            return self.study
        detected = with_detected_motifs(self.study)
        self.stop_unless("objects", study=detected)
        self.ledger.basis = "With too few keywords or crops, this rests on motifs that a model detected."
        return detected

    def scores(self, outcomes: Iterable[Any], *metrics: str) -> pd.DataFrame:
        """File scores in metrics.csv, and return their rows.

        Parameters
        ----------
        outcomes
            Results such as those of `Study.classify`.
        *metrics
            By default, each result's own: macro-F1 for a classifier.
        """
        return self.ledger.file(
            (outcome.name, "", metric, outcome.score(metric))
            for outcome in outcomes
            for metric in metrics or [outcome.default_metric]
        )

    def differences(
        self, pairs: Iterable[tuple[Any, Any]], *metrics: str, claim: str = "", part: str = ""
    ) -> pd.DataFrame:
        """File paired differences in metrics.csv, and return their rows.

        Parameters
        ----------
        pairs
            Each is a result and the baseline to take from it.
        *metrics
            As in `scores`.
        claim, part
            The declared claim that these differences test, and which part of it if it has several.
        """
        entries = (
            (ours.name, _baseline(ours.name, theirs.name), metric, ours.minus(theirs, metric))
            for ours, theirs in pairs
            for metric in metrics or [ours.default_metric]
        )
        return self.ledger.file(entries, claim, part)

    def optional(self, wanted: bool | None, reason: str) -> None:
        """Skip the rest of a slow cell unless it is wanted.

        Parameters
        ----------
        wanted
            None wants it on a CUDA GPU only.
        reason
            What to show in its place.
        """
        on_a_gpu = self.study.features.encoders.runtime.device.startswith("cuda")
        if not (on_a_gpu if wanted is None else wanted):
            raise UnsupportedError(reason)

    def say(self, *sentences: str) -> None:
        """Show a paragraph.

        Parameters
        ----------
        *sentences
            Plain text. Empty ones are dropped.
        """
        kernel.show(f"<p>{escape(' '.join(filter(None, sentences)))}</p>")

    def note(self, text: str) -> None:
        """Show an aside.

        Parameters
        ----------
        text
            Plain text, in which backticks mark code.
        """
        kernel.show_note(text)

    def answer(self, *sentences: str) -> None:
        """Show this run's answer to the chapter's question. The book moves a cell tagged `answer` to the top.

        Parameters
        ----------
        *sentences
            As in `say`.
        """
        about = self.ledger.provenance if "manifest" in self._parameters else read_provenance(self.run)
        source = f"Computed from: {about['title']}."
        source += " These are generated pictures, not real ones." * about["generated"]
        basis = self.ledger.basis if "manifest" in self._parameters else ""
        caveat = self.ledger.caveat() if "manifest" in self._parameters else flattery(about.get("proposed", {}))
        text = " ".join(filter(None, [*sentences, basis, caveat]))
        kernel.show(f"<p>{escape(text)}</p><p><small>{escape(source)}</small></p>", "answer")

    def _numbered(self, kind: str, content: str, caption: str) -> str:
        """Show a figure or a table, and return a name for its file."""
        self._counts[kind] += 1
        number = self._counts[kind]
        kernel.show(f"<figure>{content}<figcaption><b>{kind} {number}.</b> {escape(caption)}</figcaption></figure>")
        return safe_name(f"{self._chapter}-{number}")

    def table(self, table: pd.DataFrame, caption: str, works: Sequence[str] = ()) -> None:
        """Show a table, unless it is empty.

        Parameters
        ----------
        table
            Its index is not shown. A second line in a cell is set small.
        caption
            Plain text.
        works
            For each row, the id that its first cell opens in the explorer.
        """
        if table.empty:
            return
        name = self._numbered("Table", tables.to_html(table, works), caption)
        if self._parameters.get("public"):
            write_text(self.run / "tables" / f"{name}.tex", tables.to_latex(table, caption))

    def figure(self, figure: Figure, caption: str, alt: str = "", works: Sequence[str] = ()) -> None:
        """Show a Matplotlib figure.

        Parameters
        ----------
        figure, caption
            What to show, and the plain text under it.
        alt
            What it shows, for those who cannot see it. By default, the caption.
        works
            For a figure of paintings, the id that each panel opens in the explorer.
        """
        picture, kind = io.BytesIO(), "jpeg" if works else "png"
        figure.savefig(picture, format=kind, pil_kwargs={"quality": 85} if works else {"compress_level": 3})
        source = f"data:image/{kind};base64,{base64.b64encode(picture.getvalue()).decode()}"
        width = round(figure.get_figwidth() * 100)
        image = f'<img src="{source}" width="{width}" alt="{escape(alt or caption)}">'
        links = "".join(map(tables.panel_link, figure.axes, works))
        name = self._numbered("Figure", f'<div class="picture">{image}{links}</div>', caption)
        if self._parameters.get("public"):
            with replacing(self.run / "figures" / f"{name}.pdf") as scratch:
                figure.savefig(scratch, format="pdf")

    def _with_caveat(self, caption: str, rows: pd.DataFrame) -> str:
        has_a_study = "ledger" in vars(self)  # rows may also come from a file, on a page that has no collection
        return f"{caption} {self.ledger.caveat(rows.to_dict('records')) if has_a_study else ''}".strip()

    def results(self, rows: pd.DataFrame | list[pd.DataFrame], caption: str) -> None:
        """Show results as a table.

        Parameters
        ----------
        rows
            From `scores` or `differences`, or a list of such.
        caption
            Plain text.
        """
        rows = pd.concat(rows) if isinstance(rows, list) else rows
        if len(rows):
            caption = self._with_caveat(caption, rows)
            self.table(tables.results_table(rows), caption + PUBLISHED_NOTE * bool(rows["published"].notna().any()))

    def plot(self, rows: pd.DataFrame | list[pd.DataFrame], caption: str, panel: str = "protocol") -> None:
        """Show results as dots with intervals.

        Parameters
        ----------
        rows, caption
            As in `results`.
        panel
            The column whose values get a panel each.
        """
        rows = pd.concat(rows, ignore_index=True) if isinstance(rows, list) else rows
        if len(rows):
            values = (f"{wording.title(r['model'])} {r['variant']} {wording.estimate(r)}" for _, r in rows.iterrows())
            caption = self._with_caveat(caption, rows)
            self.figure(figures.intervals(rows, panel), caption, f"Dots with 95% intervals: {'; '.join(values)}.")

    def gallery(
        self,
        rows: Iterable[int],
        titles: Iterable[str],
        caption: str,
        heats: Iterable[Any] = (),
        images: Iterable[Image.Image] = (),
        **layout: Any,
    ) -> None:
        """Show paintings, if there are any and all of them may be shown. Each opens in the explorer.

        Parameters
        ----------
        rows, titles, caption
            The paintings' rows in the corpus, a title above each, and the text under them all.
        heats
            A map to tint each painting by, or None.
        images
            What to show of each, in place of its preview.
        **layout
            `columns`, and `boxes` to draw on each painting, as fractions of it.
        """
        rows, titles, design = list(rows), list(titles), self.study.design
        showable = design.disclosure.showable
        if not (showable.any() and showable[rows].all()):
            kernel.show_note("The pictures are left out: the manifest does not mark them `redistributable`.", "lacks")
        elif rows:
            images = list(images) or [self.study.features.preview(row) for row in rows]
            for position, heat in enumerate(heats):
                images[position] = images[position] if heat is None else overlay(images[position], heat)
            alt = f"{counted(len(rows), 'painting')}: {'; '.join(titles)}".replace("\n", ", ")
            self.figure(figures.gallery(images, titles, **layout), caption, alt, works=design.ids[rows].tolist())

    def worklist(self, name: str, table: pd.DataFrame, caption: str, shown: int = 8) -> pd.DataFrame:
        """Write a list of records as results/NAME.csv, show it, and return the rows that may be shown.

        Parameters
        ----------
        name, caption
            Of the file, and of the table.
        table
            Indexed by painting row.
        shown
            How many rows are in view. The rest are folded away.
        """
        table = table[self.study.design.disclosure.showable[table.index.to_numpy(int)]]
        self.ledger.write_list(name, table)
        records = self.study.corpus.paintings.loc[table.index]
        works, whole = records["id"].tolist(), table.rename(columns=str.capitalize)
        whole.insert(0, "Record", [f"{each.id}\n{short(each.name, 50)}".strip() for each in records.itertuples()])
        self.table(whole.head(shown), f"{caption} results/{name}.csv has all {len(table):,}.", works[:shown])
        if len(table):
            # The site's copy has none of the catalogue's columns, which may hold private paths and notes.
            download = pd.concat([records[["id", "name"]], table.round(3)], axis=1)
            write_csv(download, self.run / "html" / "lists" / f"{name}.csv")
            rest = tables.folded(whole.iloc[shown:], works[shown:]) if len(table) > shown else ""
            kernel.show(f'{rest}<p><a href="lists/{quote(name)}.csv" download>Download the list</a></p>')
        return table
