"""Commands that use a finished run."""

from pathlib import Path
from typing import Annotated

import typer

from minhwa_lib.cli.book import Device, PatchEncoder

Run = Annotated[Path, typer.Argument(help="A folder made by `minhwa build`.")]


def predict(
    run: Run,
    images: Annotated[list[Path], typer.Argument(help="Image files, folders of them, or a manifest with captions.")],
    out: Annotated[Path, typer.Option(help="The CSV to write. Overlays go in a folder beside it.")],
    device: Device = "auto",
    patch_encoder: PatchEncoder = None,
) -> None:
    """Label new paintings, and find their symbols."""
    from minhwa_lib.deploy.prediction import predict as predict_paintings

    table = predict_paintings(run, images, out, device, patch_encoder)
    unlike, unreadable = (table["unlike the collection"] == "yes").sum(), (table["problem"] != "").sum()
    typer.echo(
        f"Wrote {len(table):,} rows to {out}. Unlike the training collection: {unlike:,}. Unreadable: {unreadable:,}."
    )


def search(
    run: Run,
    query: Annotated[str, typer.Argument(help="Words in Korean or English, or an image file.")],
    by_object: Annotated[bool, typer.Option("--object", help="Look for a motif, and ignore the records.")] = False,
    box: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(help="Look for this detail of the image, or of the work with that id.", metavar="X Y W H"),
    ] = None,
    word: Annotated[str, typer.Option(help="What the detail is, to search by both.")] = "",
    top: Annotated[int, typer.Option(min=1, help="How many paintings to list.")] = 10,
    device: Device = "auto",
    patch_encoder: PatchEncoder = None,
) -> None:
    """Find paintings by words, by motif, by a detail or by an example image."""
    from minhwa_lib.deploy.searching import search as search_paintings

    found = search_paintings(run, query, by_object, top, box, word=word, device=device, patch_encoder=patch_encoder)
    for hit in found.itertuples():
        cells = [f"{hit.score:.3f}", hit.id, " ".join(hit.name.split())]
        if "likely" in found:
            cells += ["likely" if hit.likely else "unlikely", f"{hit.x} {hit.y} {hit.width} {hit.height}"]
        typer.echo("\t".join(cells))


def release(
    run: Run, out: Annotated[Path | None, typer.Option(help="Where to write. By default, RUN/release.")] = None
) -> None:
    """Write what may be published: the book, results, folds, weights, counts, figures and tables."""
    from minhwa_lib.publish.releasing import release as release_run

    typer.echo(f"The release is in {release_run(run, out)}")
