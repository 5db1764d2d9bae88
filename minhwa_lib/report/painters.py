"""The artists chapter's lists, tables and galleries."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from minhwa_lib._util.resources import DATA
from minhwa_lib.protocols.needs import MIN_WORKS_PER_PAINTER
from minhwa_lib.report import wording
from minhwa_lib.report.wording import counted, listed

if TYPE_CHECKING:
    from minhwa_lib.protocols.clusterings import Clusterings
    from minhwa_lib.report.page import Page
    from minhwa_lib.study.painters import Painters

MAX_NAMED = 8
MAX_CENTRES = 12
MIN_AGREEMENT = 0.02  # random clusters of a few hundred works reach this AMI now and then


def _some(names: list[str], total: int) -> str:
    shown = names[:MAX_NAMED]
    return f": {listed(shown + [f'{total - len(shown):,} more'] * (total > len(shown)))}." if shown else "."


def who_takes_part(painters: Painters, showable: np.ndarray) -> list[str]:
    """A sentence on the works that are clustered, and one on each kind that is left out."""
    sizes = [f"{name} ({size:,})" for name, size in zip(painters.names, np.bincount(painters.truth), strict=True)]
    sentences = [f"We group {counted(len(painters), 'work')} by {counted(len(sizes), 'painter')}: {listed(sizes)}."]
    if few := [f"{name} ({size})" for name, size in painters.too_few.items()]:
        who = f"{counted(len(few), 'painter')} with fewer than {MIN_WORKS_PER_PAINTER} works"
        sentences.append(f"We leave out {who}{_some(few, len(few))}")
    for rows, why in (painters.unattributed, "with no named painter"), (painters.repeated, "of a work already counted"):
        if len(rows):
            ids = list(painters.study.ids[rows[showable[rows]]])
            sentences.append(f"We leave out {counted(len(rows), 'record')} {why}{_some(ids, len(rows))}")
    return sentences


def published_tables() -> pd.DataFrame:
    """The paper's overall purity beside the mean of its figures per painter, in percent."""
    overall = pd.read_csv(DATA / "published.csv").query("chapter == 'artists' and baseline.isna()").set_index("model")
    means = pd.read_csv(DATA / "published_painters.csv", index_col="painter").mean()
    rows = {"Overall (its Table 2)": 100 * overall["value"][means.index], "Mean of the painters (its Table 3)": means}
    return pd.DataFrame(rows).T.map("{:.1f}".format).rename(columns=wording.name).reset_index(names="Published")


def by_stage(stages: dict[str, Clusterings]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Scored on": f"{title}\n{found.score('coverage').value:.0%} of works",
            **{
                wording.name(metric): f"{found.score(metric)}\nby luck {found.chance().score(metric).value:z.3f}"
                for metric in ("purity", "ari", "nmi")
            },
        }
        for title, found in stages.items()
    )


def follows_what(rivals: list[Clusterings]) -> str:
    """Which label the clusters agree with most, and which others come too close to be ruled out."""
    first, *others = sorted(rivals, key=lambda each: -each.score("ami").value)
    if not first.score("ami").low > MIN_AGREEMENT:
        return "do not clearly follow any label"
    tied = [each.name.variant for each in others if not first.minus(each, "ami").low > 0]
    return f"follow {listed([first.name.variant, *tied])} {'about equally' if tied else 'most closely'}"


def by_painter(names: list[str], methods: list[Clusterings]) -> pd.DataFrame:
    return pd.DataFrame({wording.name(each.name.model): each.by_class() for each in methods}, index=names)


def show_centres(page: Page, works: pd.DataFrame, method: str) -> None:
    """The showable work nearest each centre, with its caption: first the right ones, then the wrong ones."""
    works = works.assign(right=works["painter"] == works["leader"])
    works["share"] = works.groupby("cluster")["right"].transform("mean")
    nearest = works[page.showable[works["row"]]].sort_values(["cluster", "distance"]).drop_duplicates("cluster")
    if nearest.empty:
        return page.gallery([], [], "")
    for right, verdict in (True, "is by that cluster's commonest painter"), (False, "is by someone else"):
        found = nearest[nearest["right"] == right]
        shown = found.head(MAX_CENTRES)
        titles = [
            f"{work.cluster}: {work.share:.0%} {work.leader}\nBy {work.painter}\n"
            + textwrap.fill(f"“{work.description}”", 28)
            for work in shown.itertuples()
        ]
        if titles:
            caption = (
                f"{wording.name(method)}, {'right' if right else 'wrong'}: in {len(found)} of "
                f"{counted(len(nearest), 'cluster')}, the central work {verdict}."
            )
            page.gallery(
                shown["row"], titles, caption + f" The first {len(shown)} are shown." * (len(found) > len(shown))
            )
