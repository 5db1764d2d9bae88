"""What to collect: search words, a query file, or the address of a IIIF manifest."""

from pathlib import Path

from pydantic import Field

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib._util.resources import DATA
from minhwa_lib.corpus.cells import web_link
from minhwa_lib.corpus.settings import Section, read_settings

# How each museum's API says "paintings only".
_PAINTINGS = {
    "cleveland": {"type": "Painting"},
    "met": {"medium": "Paintings"},
    "chicago": {"artwork_type_title": "Painting"},
}


class Search(Section):
    """`filters` use the museum's own names. `culture` is checked on each record. `api` replaces the base address."""

    words: str = ""
    filters: dict[str, str] = Field(default_factory=dict)
    culture: str = ""
    api: str | None = None


class Query(Section):
    title: str = "Open-access paintings"
    cleveland: Search | None = None
    met: Search | None = None
    chicago: Search | None = None
    iiif: list[str] = Field(default_factory=list)


def parse_query(text: str, museums: list[str]) -> Query:
    """A query from the command line, narrowed to `museums` if any are named."""
    if unknown := [name for name in museums if name not in _PAINTINGS]:
        raise InputError(f"--museum: unknown museum {unknown[0]!r}; {suggest(unknown[0], _PAINTINGS)}")
    if web_link(text):
        return Query(title="Paintings from a IIIF manifest", iiif=[text])
    if text.lower().endswith((".yml", ".yaml")):
        file = DATA / text if not Path(text).exists() and (DATA / text).exists() else Path(text)
        hint = f"copy {DATA / 'korean_painting.yml'} and edit it"
        query = read_settings(file, Query, dict.fromkeys(_PAINTINGS, Search), hint)
    else:
        searches = {name: Search(words=text, filters=filters) for name, filters in _PAINTINGS.items()}
        query = Query.model_validate({"title": f"Open-access paintings: {text}", **searches})
    return query.model_copy(update={name: None for name in _PAINTINGS if museums and name not in museums})
