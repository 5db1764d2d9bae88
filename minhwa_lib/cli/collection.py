"""The commands that bring a collection in: `init`, `check` and `collect`."""

from pathlib import Path
from typing import Annotated

import typer

from minhwa_lib._util.errors import InputError


def _say(*lines: str) -> None:
    typer.echo("\n".join(lines))  # not rich: a catalogue's text is never markup


def init(
    folder: Annotated[
        Path, typer.Argument(help="A folder of images, with or without a catalogue, or of AI Hub files.")
    ],
    catalogue: Annotated[Path | None, typer.Option(help="The table to use, if the folder holds several.")] = None,
    encoding: Annotated[str, typer.Option(help="The table's text encoding; Korean Windows writes cp949.")] = "utf-8",
    overview: Annotated[bool, typer.Option("--overview", help="AI Hub: keep the overview caption.")] = False,
) -> None:
    """Draft FOLDER/manifest.yml from the images and catalogue there, and say what was guessed."""
    from minhwa_lib.ingest.drafting.draft import draft_manifest

    draft = draft_manifest(folder, catalogue=catalogue, encoding=encoding, overview=overview)
    _say(*draft.notes, f"Wrote {draft.manifest}", f'Read it, then run: minhwa check "{draft.manifest}"')


def check(manifest: Annotated[Path, typer.Argument(help="The collection's manifest.")]) -> None:
    """List a manifest's problems, the chapters it supports and roughly how long a build takes. Loads no model."""
    from minhwa_lib.ingest.check import check_manifest

    _say(*check_manifest(manifest))


def collect(
    query: Annotated[
        str, typer.Argument(help="Words to search for, a query file, or the address of a IIIF manifest.")
    ] = "korean_painting.yml",
    *,
    out: Annotated[Path, typer.Option(help="The folder to fill. Give the same one again to resume.")],
    museum: Annotated[
        list[str] | None, typer.Option(help="Search only cleveland, met or chicago. May be repeated.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most works to take from each source.")] = None,
) -> None:
    """Download open-access paintings, with a catalogue and a manifest. Without QUERY, Korean painting."""
    from minhwa_lib.ingest.collect.download import download
    from minhwa_lib.ingest.collect.query import parse_query

    result = download(parse_query(query, museum or []), out, limit=limit, report=_say)
    if result.manifest:
        _say(f"{result.works} works are in {out}", f'Next: minhwa check "{result.manifest}"')
    if result.failures:
        raise InputError("\n".join([*result.failures, "Run the same command again to fetch what is left."]))
    if not result.works:
        raise InputError("No open-access work with an image matches the query; try fewer or broader words.")
