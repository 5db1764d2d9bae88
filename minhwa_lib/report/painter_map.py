"""The map of works: inline SVG that needs neither a kernel nor a network."""

import base64
import io
from collections.abc import Mapping
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from minhwa_lib._util.progress import run_all
from minhwa_lib.report.figures import BLUE, GREEN, GREY, ORANGE, PINK, SKY, VERMILION
from minhwa_lib.study.study import Study

WIDTH, HEIGHT, MARGIN = 760, 560, 18
MAX_DOTS = 1500
THUMBNAIL = (128, 128)
# Mid-tones only, so that each shows on a light and on a dark page.
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, "#d6c930", GREY, "#7a4fd0", "#8c5a2b")
GOLDEN_ANGLE = 137.5


def _colour(position: int) -> str:
    return COLOURS[position] if position < len(COLOURS) else f"hsl({position * GOLDEN_ANGLE % 360:.0f} 55% 55%)"


def _thumbnail(image: Image.Image) -> str:
    image.thumbnail(THUMBNAIL, reducing_gap=1)
    image.save(webp := io.BytesIO(), "WEBP", quality=50, method=2)
    return base64.b64encode(webp.getvalue()).decode()


def _svg(title: str, works: pd.DataFrame, drawn: np.ndarray, colours: Mapping[str, str]) -> str:
    points = works[["x", "y"]].to_numpy()
    points = (points - points.min(0)) / np.ptp(points, axis=0).clip(1e-9)
    x, y = (MARGIN + points * [WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN]).T
    works = works.assign(x=x, y=y)
    dots = (
        f'<circle cx="{work.x:.1f}" cy="{work.y:.1f}" r="4.6" fill="{colours[work.painter]}" '
        f'stroke="{colours[work.leader]}" data-note="{escape(f"Cluster {work.cluster}, led by {work.leader}")}"/>'
        for work in works.iloc[drawn].itertuples()
    )
    centres = works.groupby("cluster")[["x", "y"]].median()
    numbers = (f'<text x="{at.x:.0f}" y="{at.y:.0f}">{at.Index}</text>' for at in centres.itertuples())
    alt = (
        f"{title}: a map of {len(works):,} works in {len(centres)} clusters, with "
        f"{(works['painter'] == works['leader']).mean():.0%} in a cluster led by their own painter. "
        "The arrow keys move from work to work, and Enter opens one in the explorer."
    )
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" tabindex="0" aria-label="{escape(alt)}">'
        f"{''.join(dots)}{''.join(numbers)}</svg>"
    )


def painter_map(layouts: Mapping[str, pd.DataFrame], study: Study) -> str:
    """Markup for one map per layout from `Painters.placed`. A work that is not showable is only a painter's dot."""
    records = study.corpus.paintings
    works = next(iter(layouts.values()))
    drawn = np.sort(np.random.default_rng(0).permutation(len(works))[:MAX_DOTS])
    colours = {name: _colour(place) for place, name in enumerate(sorted(set(works["painter"]), key=str.casefold))}

    def record(position: int) -> str:
        row, about = works["row"].iloc[position], {"painter": works["painter"].iloc[position]}
        if study.design.disclosure.showable[row]:
            about |= {
                "title": records["name"][row] or records["id"][row],
                "caption": works["description"].iloc[position],
            }
            about["id"] = records["id"][row]
            about["picture"] = _thumbnail(study.features.preview(row))
        return "<i" + "".join(f' data-{name}="{escape(value)}"' for name, value in about.items()) + "></i>"

    methods = "".join(f'<button type="button">{escape(title)}</button>' for title in layouts)
    legend = "".join(
        f'<button type="button" aria-pressed="false"><i style="background:{colour}"></i>{escape(name)}</button>'
        for name, colour in colours.items()
    )
    maps = "".join(_svg(title, layout, drawn, colours) for title, layout in layouts.items())
    details = "".join(run_all(record, drawn.tolist()))
    sampled = f" A random {len(drawn):,} of the {len(works):,} works are drawn." * (len(drawn) < len(works))
    style, script = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js"))
    return (
        f'<style>{style}</style><figure class="painter-map"><div class="methods">{methods}</div>'
        f'<div class="maps">{maps}<div class="peek" aria-live="polite"></div></div>'
        f'<div class="painters">{legend}</div><div class="works" hidden>{details}</div>'
        "<figcaption><b>Map.</b> Fill is the catalogued painter, outline is the commonest painter of the work's "
        f"cluster, and numbers mark the clusters. The first seed is shown.{sampled} "
        "A dot opens its work in the explorer.</figcaption></figure>"
        f"<script>{script}</script>"
    )
