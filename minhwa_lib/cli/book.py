"""Commands that make a book."""

from pathlib import Path
from typing import Annotated

import typer

from minhwa_lib._util.errors import ChapterError
from minhwa_lib._util.words import counted

Manifest = Annotated[Path | None, typer.Argument(help="The collection's manifest. Without one, the demo.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
PatchEncoder = Annotated[str | None, typer.Option(help="A SigLIP model, or your own as FILE.py:CLASS.")]


def build(
    out: Annotated[Path, typer.Option(help="The run's folder.")],
    manifest: Manifest = None,
    only: Annotated[list[str] | None, typer.Option(help="Run these chapters only.", metavar="CHAPTER ...")] = None,
    parameter: Annotated[
        list[str] | None, typer.Option("--parameter", "-p", help="Set a notebook parameter.", metavar="NAME VALUE")
    ] = None,
    chapter: Annotated[list[Path] | None, typer.Option(help="Add a notebook of your own. May be repeated.")] = None,
    device: Device = "auto",
) -> None:
    """Run the chapters on a collection and render the book."""
    from minhwa_lib.publish.building import build as build_book
    from minhwa_lib.publish.parameters import parse_value

    given = {name: parse_value(value) for name, _, value in (each.partition("=") for each in parameter or [])}
    try:
        front_page = build_book(manifest, out, only or [], {"device": device} | given, chapter or [])
    except ChapterError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None
    typer.echo(f"The book is at {front_page}")


def encode(
    manifest: Manifest = None,
    device: Device = "auto",
    precision: Annotated[str, typer.Option(help="auto (int8 on a CPU, fp16 on a GPU) or fp32.")] = "auto",
    encoder: Annotated[str | None, typer.Option(help="Another open_clip model: hf-hub:ORG/NAME or MODEL:TAG.")] = None,
    patch_encoder: PatchEncoder = None,
    regions: Annotated[bool, typer.Option(help="Whether to encode the tiles that motif search reads.")] = True,
    paintings_only: Annotated[bool, typer.Option("--paintings-only", help="Leave the crops and captions.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(help="Spread the images over a Dask cluster.", metavar="ADDRESS")
    ] = None,
) -> None:
    """Fill the feature store, in the user's cache folder or $MINHWA_CACHE."""
    from minhwa_lib.corpus.loading import load_corpus
    from minhwa_lib.features.choice import Encoders
    from minhwa_lib.features.clip import CLIP
    from minhwa_lib.features.remote import workers_of
    from minhwa_lib.features.runtime import Runtime, unload_networks
    from minhwa_lib.features.siglip import SIGLIP
    from minhwa_lib.study.captions import Captions
    from minhwa_lib.study.features import PictureFeatures

    encoders = Encoders(Runtime.choose(device, precision), encoder or CLIP, patch_encoder or SIGLIP)
    features = PictureFeatures(load_corpus(manifest), encoders)
    # Converting the largest network needs the most memory, so it goes first, while nothing else is held.
    encoders.multilingual.text([""])
    unload_networks()
    with workers_of(scheduler) as executor:
        features.encode(crops=not paintings_only, regions=regions, executor=executor)
    unload_networks()
    corpus = features.corpus
    if not paintings_only:
        Captions(corpus, encoders).encode()
    crops = 0 if paintings_only else len(corpus.crops)
    typer.echo(
        f"Encoded {counted(len(corpus), 'painting')} and {counted(crops, 'crop')}; skipped {len(corpus.skipped):,}.",
        err=True,
    )
