"""The files of formats 1 and 2, as they would be written today. They have every object's map, on the patch grid."""

from typing import Any

from minhwa_lib.report.viewer.packing import unpacked
from minhwa_lib.report.viewer.words import searchable

OLDER_FORMATS = (1, 2)


def _work(details: dict[str, Any], grid: list[int]) -> dict[str, Any]:
    if "maps" not in details:
        return details
    scores, named = details.pop("objects"), details.pop("named")
    maps = unpacked(details.pop("maps")).reshape(-1, len(scores))
    objects = [
        {"column": column, "score": score, "named": column in named, "map": maps[:, column], "places": []}
        for column, score in enumerate(scores)
    ]
    return details | {"grid": grid, "objects": objects}


def upgraded(name: str, content: Any, index: dict[str, Any]) -> Any:
    """One data file's content, given the index as it was stored."""
    grid = [index["grid"]] * 2 if index["format"] == 1 else index["grid"]  # the side of a square
    if name == "index.js":
        return content | {"grid": grid}
    if name == "search.js":
        return [searchable(card, text) for card, text in zip(index["cards"], content, strict=True)]
    return _work(content, grid)
