"""The artists chapter's lists, tables and galleries."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from minhwa_lib._util.resources import DATA
from minhwa_lib._util.words import counted, listed
from minhwa_lib.protocols.attribution import MIN_WORKS_PER_PAINTER
from minhwa_lib.protocols.clusterings import Clusterings
from minhwa_lib.report import figures, kernel
from minhwa_lib.report.page import Page
from minhwa_lib.report.painter_map import painter_map
from minhwa_lib.report.wording import title
from minhwa_lib.study.painters import Painters

MAX_NAMED = 8
MAX_CENTRES = 12
MIN_AGREEMENT = 0.02  # random clusters of a few hundred works reach this AMI now and then


def _left_out(who: str, names: list[str], total: int) -> str:
    shown = names[:MAX_NAMED]
    more = [f"{total - len(shown):,} more"] * (total > len(shown))
    return f"We leave out {who}: {listed(shown + more)}." if shown else f"We leave out {who}."


def published_tables() -> pd.DataFrame:
    """The paper's overall purity beside the mean of its figures per painter, in percent."""
    overall = pd.read_csv(DATA / "published.csv").query("chapter == 'artists' and baseline.isna()").set_index("model")
    means = pd.read_csv(DATA / "published_painters.csv", index_col="painter").mean()
    rows = {"Overall (its Table 2)": 100 * overall["value"][means.index], "Mean of the painters (its Table 3)": means}
    return pd.DataFrame(rows).T.map("{:.1f}".format).rename(columns=title).reset_index(names="Published")


def follows_what(rivals: list[Clusterings]) -> str:
    """Which label the clusters agree with most, and which others come too close to be ruled out."""
    first, *others = sorted(rivals, key=lambda each: -each.score("ami").value)
    if not first.score("ami").low > MIN_AGREEMENT:
        return "do not clearly follow any label"
    tied = [each.name.variant for each in others if not first.minus(each, "ami").low > 0]
    return f"follow {listed([first.name.variant, *tied])} {'about equally' if tied else 'most closely'}"


class PainterViews:
    """Ways to show clusterings of painters on a page.

    Parameters
    ----------
    page, painters
        Where to show them, and whose works they are.

    Examples
    --------
    >>> PainterViews(page, Painters(study)).participants()[0]
    'We group ... works by 2 painters: ...'
    """

    def __init__(self, page: Page, painters: Painters) -> None:
        self._page, self._painters = page, painters
        self._design = painters.study.design

    def participants(self) -> list[str]:
        """A sentence on the works that are clustered, and one on each kind that is left out."""
        works, disclosure = self._painters.works, self._design.disclosure
        sizes = [f"{name} ({size:,})" for name, size in zip(works.names, np.bincount(works.truth), strict=True)]
        sentences = [
            f"We group {counted(len(works.rows), 'work')} by {counted(len(sizes), 'painter')}: {listed(sizes)}."
        ]
        if len(works.too_few):
            withheld = disclosure.withheld_cells(self._design.labels("artist"))
            few = [f"{name} ({size})" for name, size in works.too_few.items() if name not in withheld]
            who = f"{counted(len(works.too_few), 'painter')} with fewer than {MIN_WORKS_PER_PAINTER} works"
            sentences.append(_left_out(who, few, len(works.too_few)))
        for rows, why in (works.unattributed, "with no named painter"), (works.repeated, "of a work already counted"):
            if len(rows):
                ids = list(self._design.ids[rows[disclosure.showable[rows]]])
                sentences.append(_left_out(f"{counted(len(rows), 'record')} {why}", ids, len(rows)))
        return sentences

    def stages(self, stages: dict[str, Clusterings], caption: str) -> None:
        rows = []
        for heading, found in stages.items():
            row = {"Scored on": f"{heading}\n{found.score('coverage').value:.0%} of works"}
            for metric in ("purity", "ari", "nmi"):
                row[title(metric)] = f"{found.score(metric)}\nby luck {found.chance().score(metric).value:z.3f}"
            rows.append(row)
        self._page.table(pd.DataFrame(rows), caption)

    def published(self) -> None:
        self._page.table(published_tables(), "The paper's two tables, in percent, measured on its own corpus.")

    def by_painter(self, methods: Sequence[Clusterings]) -> None:
        shares = pd.DataFrame({title(each.name.model): each.by_class() for each in methods}, self._painters.works.names)
        ours = shares[title("best")]
        reading = f"Our recipe finds {ours.max():.0%} of each painter's works."
        if ours.nunique() > 1:
            reading = (
                f"Our recipe finds from {ours.min():.0%} of {ours.idxmin()} to {ours.max():.0%} of {ours.idxmax()}."
            )
        self._page.figure(figures.heat_map(shares), f"Purity painter by painter, in percent. {reading}")

    def map(self, methods: Sequence[Clusterings]) -> None:
        layouts = {title(each.name.model): self._painters.placed(each) for each in methods}
        kernel.show(painter_map(layouts, self._painters.study))

    def centres(self, found: Clusterings) -> None:
        """The showable work nearest each centre, with its caption: first the right ones, then the wrong ones."""
        works = self._painters.placed(found)
        works["right"] = works["painter"] == works["leader"]
        works["share"] = works.groupby("cluster")["right"].transform("mean")
        showable = works[self._design.disclosure.showable[works["row"]]]
        nearest = showable.sort_values(["cluster", "distance"]).drop_duplicates("cluster")
        for right, verdict in (True, "is by that cluster's commonest painter"), (False, "is by someone else"):
            centres = nearest[nearest["right"] == right]
            shown = centres.head(MAX_CENTRES)
            titles = [
                f"{work.cluster}: {work.share:.0%} {work.leader}\nBy {work.painter}\n"
                + textwrap.fill(f"“{work.description}”", 28)
                for work in shown.itertuples()
            ]
            caption = (
                f"{title(found.name.model)}, {'right' if right else 'wrong'}: in {len(centres)} of "
                f"{counted(len(nearest), 'cluster')}, the central work {verdict}."
            )
            caption += f" The first {len(shown)} are shown." * (len(centres) > len(shown))
            self._page.gallery(shown["row"], titles, caption)

    def rivals(self, methods: Sequence[Clusterings]) -> dict[str, str]:
        """Plot the clusters' agreement with each label, and say for each method what they follow."""
        labels = self._painters.rivals()
        scored = {each.name.model: [each.against(labels[name], name) for name in labels] for each in methods}
        rows = [self._page.scores(each, "ami") for each in scored.values()]
        self._page.plot(rows, "Agreement of the clusters with each label, on the works that have it.", panel="model")
        if "museum" not in labels:
            self._page.note("These works do not come from two known museums, so that rival is untested.")
        return {model: follows_what(each) for model, each in scored.items()}
