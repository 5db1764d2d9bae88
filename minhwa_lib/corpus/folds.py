"""Reading a file that fixes the subset and the split."""

import pandas as pd

from minhwa_lib.corpus.columns import Reading


def read_folds(reading: Reading, name: str, paintings: pd.DataFrame) -> pd.Series:
    """Each painting's fold, numbered from 0 with no gaps, or -1 if the file leaves it out."""
    columns = reading.open_table(name, ("id", "fold"))
    ids, cells = columns.painting_ids("folds", "id"), columns.text("folds", "fold")
    if not columns.has("id", "fold"):
        return paintings["fold"]
    columns.require_unique(ids, "list each painting once")
    groups = dict(zip(paintings["id"], paintings["group"], strict=True))
    folds: dict[str, int] = {}
    first_of_group: dict[str, str] = {}
    values = pd.to_numeric(cells.str.normalize("NFKC").str.replace(",", "."), errors="coerce").astype(float)
    for row, painting, cell, value in zip(ids.index, ids, cells, values, strict=True):
        if not (value >= 0 and value.is_integer()):
            columns.report(row, f"the fold {cell!r} is not a whole number; delete the row to leave the painting out")
        elif painting in groups:
            folds[painting] = int(value)
            first = first_of_group.setdefault(groups[painting], painting)
            if groups[painting] and folds[first] != folds[painting]:
                columns.report(row, f"{painting!r} and {first!r} are in one group; put them in one fold")
        elif painting:
            columns.report(row, f"painting {painting!r} is not in the catalogue; correct the id or delete the row")
    numbers = {fold: number for number, fold in enumerate(sorted(set(folds.values())))}
    if len(numbers) < 2:
        reading.problems.append(f"{columns.file}: fewer than two folds; cross-validation needs at least two")
    return paintings["id"].map(lambda painting: numbers[folds[painting]] if painting in folds else -1)
