"""Keeping the folders of someone's computer, which may name a donor, out of everything that is shown."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PureWindowsPath

from minhwa_lib.corpus.cells import web_link
from minhwa_lib.corpus.finding import as_path
from minhwa_lib.corpus.images import is_image

# A drive, a server, a home folder or the folder above: no title or accession number starts like this.
_SURELY_OUTSIDE = re.compile(
    r"""["']?(?:(?:[a-z]:|file:|smb:|afp:|\\|~|%\w+%|\.\.)[\\/]|/(?:home|users|volumes|mnt|media)/)\S""", re.I
)
_OUTSIDE = re.compile(r"""(?:^|[;|,\r\n])\s*["']?(?:\w+:|~|%\w+%)?[\\/]|(?:^|[\\/\s;|])\.\.[\\/]""")


def is_outside_path(cell: str, *, names_file: bool = False) -> bool:
    """Whether a cell holds a path that starts outside the collection. `names_file` is for a column of images."""
    if "/" not in cell and "\\" not in cell:
        return False
    if _SURELY_OUTSIDE.match(cell):
        return True
    is_file = names_file or (is_image(cell) and not web_link(cell))
    return is_file and bool(_OUTSIDE.search(cell))


def public_names(cells: Iterable[str], places: Mapping[str, str] | None = None) -> dict[str, str]:
    """For each cell that is an outside path, a name that no other cell has: its place if given, or its last part."""
    places = places or {}
    distinct = list(dict.fromkeys(cells))
    private = [cell for cell in distinct if cell in places or is_outside_path(cell)]
    taken = set(distinct)
    names = {}
    for cell in private:
        name = first_choice = places.get(cell) or PureWindowsPath(as_path(cell)).name or "unnamed"
        copy = 1
        while name in taken:
            copy += 1
            name = f"{first_choice} ({copy})"
        taken.add(name)
        names[cell] = name
    return names
