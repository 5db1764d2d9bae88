"""Commands that make a book."""

from pathlib import Path
from typing import Annotated

import typer

Manifest = Annotated[Path | None, typer.Argument(help="The collection's manifest. Without one, the demo.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]


def build(
    out: Annotated[Path, typer.Option(help="The run's folder.")],
    manifest: Manifest = None,
    only: Annotated[list[str] | None, typer.Option(help="Run these chapters only.", metavar="CHAPTER ...")] = None,
    parameter: Annotated[
        list[str] | None, typer.Option("--parameter", "-p", help="Set a notebook parameter.", metavar="NAME VALUE")
    ] = None,
    device: Device = "auto",
) -> None:
    """Run the chapters on a collection and render the book."""
    from minhwa_lib.publish.building import build as build_book
    from minhwa_lib.publish.chapters import ChapterError, parse_value

    given = {name: parse_value(value) for name, _, value in (each.partition("=") for each in parameter or [])}
    try:
        typer.echo(f"The book is at {build_book(manifest, out, only or [], {'device': device} | given)}")
    except ChapterError as error:
        typer.echo(error, err=True)
        raise typer.Exit(1) from None


def encode(
    manifest: Manifest = None,
    device: Device = "auto",
    precision: Annotated[str, typer.Option(help="auto (int8 on a CPU, fp16 on a GPU) or fp32.")] = "auto",
    encoder: Annotated[str | None, typer.Option(help="Another open_clip model: hf-hub:ORG/NAME or MODEL:TAG.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="Spread the images over a Dask cluster.", metavar="ADDRESS")
    ] = None,
) -> None:
    """Fill the feature store, in the user's cache folder or $MINHWA_CACHE."""
    from minhwa_lib.corpus.loading import load_corpus
    from minhwa_lib.features.checkpoints import CLIP, SIGLIP, find_checkpoint
    from minhwa_lib.features.remote import workers_of
    from minhwa_lib.features.runtime import Runtime, unload_networks
    from minhwa_lib.features.text import TextEncoder
    from minhwa_lib.study.encoded import EncodedCorpus

    corpus, runtime = load_corpus(manifest), Runtime.choose(device, precision)
    # Converting the largest network needs the most memory, so it goes first, while nothing else is held.
    TextEncoder(find_checkpoint(SIGLIP), runtime)([""])
    unload_networks()
    with workers_of(scheduler) as executor:
        encoded = EncodedCorpus(corpus, runtime, encoder or CLIP, executor=executor)
    unload_networks()
    encoded.encode_captions()
    kept = encoded.corpus
    typer.echo(
        f"Encoded {len(kept):,} paintings and {len(kept.crops):,} crops; skipped {len(kept.skipped):,}.", err=True
    )
