"""The files that `predict` writes. It replaces only what it finds as it left it."""

from pathlib import Path

import pandas as pd
from PIL import Image

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import WrittenFiles, replacing, safe_name, write_csv
from minhwa_lib.corpus.finding import OUTPUT_MARKER

OUR_COLUMN = b"unlike the collection"


class PredictionFiles:
    """A table, its folder of overlays, and a hidden list beside them with the digest of each file that we wrote."""

    def __init__(self, table: Path) -> None:
        self._table = table
        self._overlays = table.with_name(f"{table.stem}-overlays")
        self._written = WrittenFiles(table.with_name(f".{table.name}.minhwa"))
        if table.exists() and not self._written.record.is_file():
            with table.open("rb") as file:
                if OUR_COLUMN not in file.readline():
                    raise InputError(f"{table}: this file exists and holds no predictions; choose another --out")
        if self._overlays.is_dir():
            (self._overlays / OUTPUT_MARKER).touch()  # before any folder is searched for images

    def write_overlay(self, work: str, image: Image.Image) -> str:
        """Returns the file's path from the table."""
        self._overlays.mkdir(parents=True, exist_ok=True)
        (self._overlays / OUTPUT_MARKER).touch()
        file = self._overlays / (safe_name(f"{work} overlay") + ".jpg")
        with self._written.writing(file), replacing(file) as scratch:
            image.save(scratch, "JPEG", quality=88)
        return f"{self._overlays.name}/{file.name}"

    def write_table(self, table: pd.DataFrame) -> None:
        with self._written.writing(self._table):
            write_csv(table, self._table)
