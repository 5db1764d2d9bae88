"""Tables of how models fare in other collections."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from minhwa_lib.protocols.outcomes import Move, Predictions
from minhwa_lib.report.wording import title


def accuracy_by_source(results: Iterable[Predictions], sources: np.ndarray) -> pd.DataFrame:
    """Each model's accuracy in each source that it was tested on.

    Parameters
    ----------
    results
        Predictions for the same works.
    sources
        The source of every painting.

    Examples
    --------
    >>> accuracy_by_source([study.classify("image")], study.design.sources).columns.tolist()
    ['Held out', 'Works', 'Image only']
    """
    right = pd.DataFrame(
        {title(each.name.model): pd.Series(each.predicted == each.truth, each.rows) for each in results}
    )
    by_source = right.groupby(sources[right.index])
    table = pd.concat([by_source.size().rename("Works"), by_source.mean()], axis=1)
    return table.sort_values("Works", ascending=False).reset_index(names="Held out")


def fates(**moves: Iterable[Move]) -> pd.DataFrame:
    """Each label before and after the move, and whether it survives.

    Parameters
    ----------
    **moves
        For each kind of label, the moves that judge them.

    Examples
    --------
    >>> fates(content=[study.move("image")])[["Label", "Kind"]].to_numpy().tolist()
    [['genre', 'content']]
    """
    return pd.DataFrame(
        {
            "Label": move.moved.name.label,
            "Kind": kind,
            "Model": move.moved.name.model,
            "Halfway mark": move.halfway.pooled(),
            "P3": move.moved.pooled(),
            "P3 minus P1 [95%]": str(move.drop),
            "The label": move.lead.words("survives", "is lost", "is in doubt"),
        }
        for kind, judged in moves.items()
        for move in judged
    )
