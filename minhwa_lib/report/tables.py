"""Rows of metrics.csv as tables that a reader can follow."""

from collections.abc import Sequence
from html import escape
from itertools import zip_longest
from urllib.parse import urlencode

import pandas as pd
from matplotlib.axes import Axes
from pandas.io.formats.style import Styler

from minhwa_lib.analysis.verdicts import VERDICTS
from minhwa_lib.report import wording

PARTS = ("label", "protocol", "model", "variant", "baseline", "metric")
HEADINGS = {"baseline": "Against", "metric": "Measure"}
MATHEMATICS = str.maketrans({"−": "$-$", "×": r"$\times$", "<": "$<$", ">": "$>$"})


def varying(rows: pd.DataFrame, parts: Sequence[str] = PARTS) -> list[str]:
    """The parts of the key that tell these rows apart."""
    shown = [
        part for part in parts if rows[part].nunique() > 1 or (part in ("variant", "baseline") and rows[part].iloc[0])
    ]
    return shown if "model" in shown or (shown and "baseline" not in shown) else ["model", *shown]


def results_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Scores get a column per measure, with the published figure under ours. Differences get a row each."""
    published = rows["published"].map("{:.3f}".format, na_action="ignore").astype(object).fillna("")
    differences = bool(rows["baseline"].iloc[0])
    parts = varying(rows, PARTS if differences else PARTS[:-1])
    table = pd.DataFrame(
        {HEADINGS.get(p, p.capitalize()): [wording.part(p, value) for value in rows[p]] for p in parts}
    )
    cells = [str(wording.estimate(row)) for _, row in rows.iterrows()]
    if differences:
        table["Difference [95%]"] = cells
        table["p"] = ["" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}" for p in rows["p"]]
        table["n"] = rows["n"].to_numpy()
        return table.assign(**{"Published*": published.str.replace("-", "−").to_numpy()} if published.any() else {})
    keys = list(table)
    if rows["metric"].nunique() == 1:
        table[f"{wording.title(rows['metric'].iloc[0])} [95%]"] = cells
        table["SD"] = rows["sd"].map("{:.3f}".format, na_action="ignore").astype(object).fillna("").to_numpy()
        table = table.assign(n=rows["n"].to_numpy(), **{"Published*": published.to_numpy()})
        return table.loc[:, (table != "").any()]
    table["measure"] = [wording.title(metric) for metric in rows["metric"]]
    table["cell"] = [
        f"{ours}\npublished* {theirs}" if theirs else ours for ours, theirs in zip(cells, published, strict=True)
    ]
    wide = table.pivot_table("cell", keys, "measure", aggfunc="first", sort=False, fill_value="")
    return wide.rename_axis(columns=None).reset_index()


def _text(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)


def _address(work: str) -> str:
    return escape(f"explorer.html#{urlencode({'id': work})}")


def panel_link(axes: Axes, work: str) -> str:
    """A link to the explorer that lies over one panel of a drawn figure."""
    area = axes.get_position()
    place = f"left:{area.x0:.2%};bottom:{area.y0:.2%};width:{area.width:.2%};height:{area.height:.2%}"
    return f'<a href="{_address(work)}" style="{place}" aria-label="Open {escape(work)} in the explorer"></a>'


def _cell(value: object, work: str = "") -> str:
    first, *notes = map(escape, _text(value).split("\n"))
    numeric = first[:1] in "+−0123456789&" and len(first) < 28 and not any(c.isalpha() for c in first[4:])
    kind = "number" if numeric else first.replace(" ", "-") if first in VERDICTS else ""
    first = f'<a href="{_address(work)}">{first}</a>' if work else first
    small_print = "".join(f"<br><small>{note}</small>" for note in notes)
    return f'<td class="{kind}">{first}{small_print}</td>' if kind else f"<td>{first}{small_print}</td>"


def to_html(table: pd.DataFrame, works: Sequence[str] = ()) -> str:
    """With `works`, each row's first cell opens that work in the explorer."""
    head = "".join(f"<th>{escape(str(column))}</th>" for column in table)
    rows = zip_longest(table.astype(object).itertuples(index=False), works, fillvalue="")
    body = "".join(f"<tr>{_cell(row[0], work)}{''.join(map(_cell, row[1:]))}</tr>" for row, work in rows)
    return f'<div class="scrolls" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def folded(table: pd.DataFrame, works: Sequence[str]) -> str:
    return f"<details><summary>The other {len(table):,}</summary>{to_html(table, works)}</details>"


def to_latex(table: pd.DataFrame, caption: str) -> str:
    def escaped(cells: pd.DataFrame) -> Styler:
        flat = cells.astype(object).map(lambda value: _text(value).replace("\n", "; "))
        return flat.style.hide(axis="index").format(escape="latex").format_index(escape="latex", axis="columns")

    # pandas escapes cells but no caption, so the caption is made a cell first.
    caption_row = escaped(pd.DataFrame([caption])).hide(axis="columns").to_string().strip()
    return escaped(table).to_latex(caption=caption_row, hrules=True).translate(MATHEMATICS)
