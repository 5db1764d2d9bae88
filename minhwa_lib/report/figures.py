"""The book's charts, in one colour-blind-safe theme (Okabe and Ito's palette)."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib as mpl
import numpy as np
import pandas as pd
import pylopdf_fonts_ko
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from minhwa_lib._util.words import short
from minhwa_lib.protocols.outcomes import Outcome
from minhwa_lib.report import wording
from minhwa_lib.report.tables import varying

BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, INK, GREY = PALETTE = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#2b2b2b", "#8a8a8a",
)  # fmt: skip
WIDTH = 7.6
# A dollar sign in a catalogue is no formula. This holds for our charts only: a reader's log axes need formulas.
plain_text = mpl.rc_context({"text.parse_math": False})


def use_theme() -> None:
    # Matplotlib's own fonts draw Hangul and Hanja as boxes.
    font_manager.fontManager.addfont(korean := str(pylopdf_fonts_ko.sans_path()))
    mpl.rcParams.update(
        {
            "font.family": [font_manager.FontProperties(fname=korean).get_name(), "DejaVu Sans"],
            "font.size": 9.5,
            "axes.prop_cycle": f"cycler(color={[colour[1:] for colour in PALETTE]})",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": GREY,
            "axes.titlesize": 10.5,
            "axes.axisbelow": True,
            "grid.color": "#e9e6e0",
            "legend.frameon": False,
            "figure.constrained_layout.use": True,
            "savefig.dpi": 170,
        }
    )


@plain_text
def intervals(rows: pd.DataFrame, panel: str = "protocol") -> Figure:
    """A dot and a 95% bar per result, the published figure as a ring, and chance or zero as a dashed line."""
    differences = bool(rows["baseline"].iloc[0])
    chance, rows = rows[rows["model"] == "chance"], rows[rows["model"] != "chance"]
    parts = [part for part in varying(rows) if part != panel and rows[part].nunique() > 1]
    parts = parts or ["variant" if rows["variant"].iloc[0] else "model"]

    def row_title(row: pd.Series) -> str:
        words = [("vs " if p == "baseline" else "") + wording.part(p, row[p]) for p in parts if row[p]]
        return short(" · ".join(words).replace(" · vs ", " vs "), 52)

    rows = rows.assign(title=[row_title(row) for _, row in rows.iterrows()])
    titles, panels = list(rows["title"].unique()), rows.groupby(panel, sort=False)
    figure = Figure((WIDTH, 1.25 + 0.3 * len(titles)))
    row_of_axes = figure.subplots(1, len(panels), sharey=True, sharex=panel != "metric", squeeze=False)[0]
    for axes, (key, shown) in zip(row_of_axes, panels, strict=True):
        heights = [titles.index(each) for each in shown["title"]]
        colours = [VERMILION if model == "best" else BLUE for model in shown["model"]]
        axes.hlines(heights, shown["low"], shown["high"], colours, linewidth=2.2, alpha=0.55)
        axes.scatter(shown["value"], heights, 34, colours, zorder=3, label="This run, with its 95% interval")
        if shown["published"].notna().any():
            ring = {"facecolors": "none", "edgecolors": GREY, "marker": "D"}
            axes.scatter(shown["published"], heights, 30, label="Published, on another corpus", **ring)
        for level in [0.0] if differences else chance.loc[chance[panel] == key, "value"].unique():
            axes.axvline(
                level, color=GREY, linestyle="--", linewidth=1, label="No difference" if differences else "Chance"
            )
        measure = wording.title(shown["metric"].iloc[0])
        axes.set(xlabel=f"Difference in {measure}" if differences else measure, ylim=(len(titles) - 0.4, -0.6))
        axes.set_title(wording.part(panel, key) if len(panels) > 1 and panel != "metric" else "")
        axes.set_yticks(range(len(titles)), titles)
        axes.tick_params(axis="y", length=0)
        axes.grid()
    _legend_below(figure, row_of_axes)
    return figure


def _legend_below(figure: Figure, row_of_axes: Sequence[Axes]) -> None:
    entries = {
        label: handle for axes in row_of_axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=3)


@plain_text
def bars(counts: pd.DataFrame, xlabel: str) -> Figure:
    """One horizontal bar per row, stacked by column."""
    figure = Figure((WIDTH, 1.1 + 0.24 * len(counts)))
    axes, ends = figure.subplots(), np.zeros(len(counts))
    for name, values in counts.items():
        drawn = axes.barh(range(len(counts)), values, 0.72, ends, label=short(name))
        ends += values.to_numpy()
    axes.bar_label(drawn, [f"{end:,.0f}" for end in ends], padding=3, color=GREY)
    axes.set_yticks(range(len(counts)), map(short, counts.index))
    axes.set(xlabel=xlabel, ylim=(len(counts) - 0.4, -0.6), xlim=(0, 1.08 * ends.max()))
    axes.tick_params(axis="y", length=0)
    if counts.shape[1] > 1:
        axes.legend(loc="lower right")
    return figure


@plain_text
def heat_map(shares: pd.DataFrame, xlabel: str = "", ylabel: str = "") -> Figure:
    """Shares between 0 and 1, written as percentages where there is room."""
    import seaborn

    figure = Figure((min(WIDTH, 3.2 + 0.5 * shares.shape[1]), min(11, 1.7 + 0.29 * len(shares))))
    percentages = shares.map(lambda share: f"{100 * share:.0f}" if share >= 0.005 else "")
    style = {
        "cmap": "Blues",
        "vmin": 0,
        "vmax": 1,
        "cbar": False,
        "fmt": "",
        "annot_kws": {"size": 8, "in_layout": False},
    }
    axes = seaborn.heatmap(
        shares, annot=percentages if max(shares.shape) <= 30 else None, ax=figure.subplots(), **style
    )
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(np.arange(shares.shape[1]) + 0.5, map(short, shares.columns), **slanted)
    axes.set_yticks(np.arange(len(shares)) + 0.5, map(short, shares.index), rotation=0)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.tick_params(length=0)
    return figure


@plain_text
def curves(outcomes: Mapping[str, Outcome]) -> Figure:
    """Each ordering's mean deletion and insertion curve, in a band of two standard errors."""
    figure = Figure((WIDTH, 3.7))
    row_of_axes = figure.subplots(1, 2, sharey=True)
    for axes, kind, verb in zip(row_of_axes, ("deletion", "insertion"), ("deleted", "inserted"), strict=True):
        for (name, outcome), style in zip(outcomes.items(), cycle(["-", "--", ":", "-."])):
            values = outcome.values[kind]
            steps, mean = np.linspace(0, 1, values.shape[1]), values.mean(0)
            error = values.std(0) / len(values) ** 0.5
            axes.plot(steps, mean, style, label=wording.title(name))
            axes.fill_between(steps, mean - 2 * error, mean + 2 * error, alpha=0.15, linewidth=0)
        axes.set(xlabel=f"Share of patches {verb}", ylim=(0, 1), xlim=(0, 1))
        axes.grid()
    row_of_axes[0].set_ylabel("Probability of the true class")
    _legend_below(figure, row_of_axes)
    return figure


@plain_text
def trend(works: pd.DataFrame, order: Sequence[str], xlabel: str) -> Figure:
    """Mean `saturation` with 95% intervals along the `era`, for each value of `among`."""
    import seaborn

    figure = Figure((WIDTH, 3.3))
    style = {"dodge": 0.08, "errorbar": ("se", 1.96), "markers": ["o", "s"]}
    axes = seaborn.pointplot(works, x="era", y="saturation", hue="among", order=order, ax=figure.subplots(), **style)
    axes.set_xticks(range(len(order)), order)
    axes.set(xlabel=xlabel, ylabel="Mean saturation")
    axes.get_legend().set_title("")
    axes.grid(axis="y")
    return figure


@plain_text
def scatter(x: np.ndarray, y: np.ndarray, xlabel: str, ylabel: str) -> Figure:
    figure = Figure((WIDTH * 0.75, 3.4))
    axes = figure.subplots()
    axes.scatter(x, y, 22, alpha=0.65, linewidths=0)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid()
    return figure


@plain_text
def gallery(
    images: Sequence[Image.Image], titles: Sequence[str], columns: int = 4, boxes: Sequence[np.ndarray] = ()
) -> Figure:
    """Paintings at their true proportions. `boxes` holds each one's rectangles, as fractions of it."""
    lines = max(title.count("\n") for title in titles) + 1
    shapes = [[image.height / image.width for image in images[i : i + columns]] for i in range(0, len(images), columns)]
    heights = [min(1.3, max(row)) * WIDTH / columns for row in shapes]
    figure = Figure((WIDTH, sum(heights) + (0.1 + 0.17 * lines) * len(heights)))
    cells = figure.subplots(len(heights), columns, squeeze=False, height_ratios=heights).ravel()
    for axes in cells:
        axes.set_axis_off()
    for position, (axes, image, title) in enumerate(zip(cells, images, titles, strict=False)):
        axes.imshow(image)
        axes.set_anchor("N")
        axes.set_title("\n".join(short(line, 112 // columns) for line in title.split("\n")), size=8.5, pad=3)
        for x, y, width, height in boxes[position] * np.tile(image.size, 2) if len(boxes) else ():
            axes.add_patch(Rectangle((x, y), width, height, fill=False, edgecolor=SKY, linewidth=1.6))
    return figure
