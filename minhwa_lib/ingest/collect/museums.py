"""The open-access APIs of the Cleveland Museum of Art, the Met and the Art Institute of Chicago.

Each reader checks the rights on every record, whatever the search was asked for.
"""

import json
from collections.abc import Callable, Container, Iterator
from typing import Any

from minhwa_lib.corpus.sheets import as_text
from minhwa_lib.ingest.collect.listing import CC0, Listing, century
from minhwa_lib.ingest.collect.query import Search
from minhwa_lib.ingest.collect.web import FetchError, Web

PAGE_SIZE = 100  # Chicago's maximum
MAX_RESULTS = 10_000  # neither the Met nor Chicago pages further
_CHICAGO_FIELDS = (
    "id title artist_title date_display date_start date_end place_of_origin medium_display description "
    "short_description subject_titles main_reference_number credit_line is_public_domain image_id"
)


def _pages(page: Callable[[int], tuple[list[Any], int]]) -> Iterator[Any]:
    """Every result. `page` takes an offset, and returns the results there and the total."""
    offset = 0
    while offset < MAX_RESULTS:
        results, total = page(offset)
        yield from results
        offset += len(results)
        if not results or offset >= total:
            return


def _of_culture(work: Listing, search: Search) -> bool:
    return search.culture.casefold() in as_text(work.culture).casefold()


def cleveland(web: Web, search: Search, held: Container[str]) -> Iterator[Listing]:
    api = search.api or "https://openaccess-api.clevelandart.org/api"
    params = {**({"q": search.words} if search.words else {}), **search.filters, "cc0": 1, "has_image": 1}

    def page(offset: int) -> tuple[list[Any], int]:
        reply = web.json(f"{api}/artworks/", {**params, "skip": offset, "limit": PAGE_SIZE})
        return reply["data"], reply["info"]["total"]

    for record in _pages(page):
        image = ((record.get("images") or {}).get("web") or {}).get("url") or ""
        work = Listing(
            id=f"cleveland-{record['id']}",
            image_urls=(image,),
            title=record.get("title"),
            artist=[(each.get("description") or "").split(" (")[0] for each in record.get("creators") or []],
            date=record.get("creation_date"),
            century=century(record.get("creation_date_earliest"), record.get("creation_date_latest")),
            culture=record.get("culture"),
            medium=record.get("technique"),
            description=record.get("description") or record.get("wall_description"),
            institution="Cleveland Museum of Art",
            accession_number=record.get("accession_number"),
            credit=record.get("creditline"),
            rights=CC0,
            url=record.get("url"),
        )
        if image and record.get("share_license_status") == "CC0" and _of_culture(work, search):
            yield work


def met(web: Web, search: Search, held: Container[str]) -> Iterator[Listing]:
    api = search.api or "https://collectionapi.metmuseum.org/public/collection"
    params = {"hasImages": "true", **search.filters, "q": search.words or "*"}

    def page(offset: int) -> tuple[list[Any], int]:
        reply = web.json(f"{api}/v1.1/search", {**params, "offset": offset, "limit": PAGE_SIZE})
        return reply["objectIDs"] or [], reply["total"]

    for number in _pages(page):
        if f"met-{number}" in held:  # every record costs a request
            yield Listing(id=f"met-{number}", image_urls=())
            continue
        try:
            record = web.json(f"{api}/v1/objects/{int(number)}")
        except FetchError as error:
            if error.status == 404:  # the search lists withdrawn objects too
                continue
            raise
        work = Listing(
            id=f"met-{number}",
            image_urls=tuple(filter(None, (record.get("primaryImageSmall"), record.get("primaryImage")))),
            title=record.get("title"),
            artist=record.get("artistDisplayName"),
            date=record.get("objectDate"),
            century=century(record.get("objectBeginDate"), record.get("objectEndDate")),
            culture=record.get("culture"),
            medium=record.get("medium"),
            keywords=[tag["term"] for tag in record.get("tags") or []],
            institution="The Metropolitan Museum of Art",
            accession_number=record.get("accessionNumber"),
            credit=record.get("creditLine"),
            rights=CC0,
            url=record.get("objectURL"),
        )
        if work.image_urls and record.get("isPublicDomain") is True and _of_culture(work, search):
            yield work


def chicago(web: Web, search: Search, held: Container[str]) -> Iterator[Listing]:
    api = search.api or "https://api.artic.edu/api/v1"
    clauses = [
        {"term": {"is_public_domain": True}},
        {"exists": {"field": "image_id"}},
        *({"match": {name: value}} for name, value in search.filters.items()),
    ]
    params = {**({"q": search.words} if search.words else {}), "query": {"bool": {"must": clauses}}}

    def page(offset: int) -> tuple[list[Any], int]:
        paged = {**params, "fields": _CHICAGO_FIELDS.split(), "from": offset, "size": PAGE_SIZE}
        reply = web.json(f"{api}/artworks/search", {"params": json.dumps(paged, separators=(",", ":"))})
        return [(record, reply["config"]["iiif_url"]) for record in reply["data"]], reply["pagination"]["total"]

    for record, images in _pages(page):
        # The museum's cached width, then one for scans too narrow for it.
        sizes = (f"{images}/{record.get('image_id')}/full/{width},/0/default.jpg" for width in (843, 400))
        work = Listing(
            id=f"chicago-{record['id']}",
            image_urls=tuple(sizes),
            title=record.get("title"),
            artist=record.get("artist_title"),
            date=record.get("date_display"),
            century=century(record.get("date_start"), record.get("date_end")),
            culture=record.get("place_of_origin"),
            medium=record.get("medium_display"),
            description=record.get("description") or record.get("short_description"),
            keywords=record.get("subject_titles"),
            institution="Art Institute of Chicago",
            accession_number=record.get("main_reference_number"),
            credit=record.get("credit_line"),
            rights=CC0,
            url=f"https://www.artic.edu/artworks/{record['id']}",
        )
        if record.get("image_id") and record.get("is_public_domain") is True and _of_culture(work, search):
            yield work


MUSEUMS = {"cleveland": cleveland, "met": met, "chicago": chicago}
