"""Turning the AI Hub minhwa download (data set 71920) into a catalogue, a table of crops and a manifest."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_csv, write_text
from minhwa_lib._util.resources import DATA
from minhwa_lib.corpus import archives
from minhwa_lib.corpus.cells import known, tidy
from minhwa_lib.corpus.finding import is_hidden
from minhwa_lib.corpus.hwamok import find_hwamok, hwamok_table
from minhwa_lib.corpus.images import is_image, open_file
from minhwa_lib.corpus.settings import inline
from minhwa_lib.corpus.sheets import as_text
from minhwa_lib.ingest.drafting.writing import MANIFEST_NAME, Draft, require_new

PAINTINGS_NAME, CROPS_NAME = "aihub_paintings.csv", "aihub_crops.csv"
_STEM = re.compile(r"(?P<painting>[A-Z]{2}_\d+)(?P<crop>_\d+)?")
_FIELDS = {name: name for name in ("overview", "composition", "production", "symbolism", "keyword")}
_FIELDS |= {"summary": "normal", "object1": "object1", "object2": "object2"}
_LANGUAGES = {"en": "eng", "ko": "kor"}
_COPIED = {"title": "folkpainting_name", "theme": "theme_type", "era": "era", "museum": "sources", "painter": "creator"}
# Only one era's spelling is documented, so each is known by a word: Joseon, Japanese rule, liberation.
_ERA_WORDS = ("조선", "일제|강점|근대", "광복|해방|현대")
_FILES_NAMED = 5


@dataclass
class Download:
    """Files by their stem, such as `HJ_0001`, and for each kind of flaw the files that have it."""

    images: dict[str, Path] = field(default_factory=dict)
    records: dict[str, Path] = field(default_factory=dict)
    flaws: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))


def find_aihub_files(files: list[Path]) -> Download | None:
    """The download among these files, zipped or not. Folder names are not relied on: unzipping often garbles them."""
    download, files = Download(), list(files)
    for archive in [file for file in files if file.suffix.lower() == ".zip"]:
        try:
            files += [file for file in archives.members(archive) if not is_hidden(file.name)]
        except OSError:
            download.flaws["is not a whole ZIP archive; download it again"].append(archive)
    codes = {genre.code for genre in hwamok_table()}
    for file in files:
        if re.search(r"\.zip\.part\d+$", file.name):
            download.flaws["is a piece of an archive; join the pieces into one ZIP"].append(file)
        elif file.suffix.lower() == ".zip" and archives.archive_of(file):
            download.flaws["is an archive inside an archive; unpack the outer one"].append(file)
        elif _STEM.fullmatch(file.stem) and file.stem[:2] in codes and (is_image(file) or file.suffix == ".json"):
            index = download.images if is_image(file) else download.records
            if index.setdefault(file.stem, file) != file:
                download.flaws["repeats the name of a file that was used instead"].append(file)
    return download if download.records else None


class _Record:
    """One JSON file. A key that should be there and is not reads as empty, and is noted."""

    def __init__(self, file: Path | None, download: Download) -> None:
        self.file, self.flaws, self.content = file, download.flaws, None
        if file:
            try:
                with open_file(file) as stream:
                    self.content = json.load(stream)
            except (OSError, ValueError):
                self.flaws["is not readable as UTF-8 JSON"].append(file)

    def get(self, key: str, *, optional: bool = False) -> str:
        value: Any = self.content
        for part in key.split("."):
            if not isinstance(value, dict) or part not in value:
                if self.file and self.content is not None and not optional:
                    self.flaws[f"has no key {key}"].append(self.file)
                return ""
            value = value[part]
        return tidy(as_text(value, ","))

    def items(self, key: str) -> list[str]:
        return list(dict.fromkeys(item.strip() for item in self.get(key).split(",") if known(item)))

    def terms_and_captions(self, *, optional: bool) -> dict[str, str]:
        objects = self.items("folkpainting.object")
        motifs = dict.fromkeys([*objects, *self.items("folkpainting.purpose")])
        return {"objects": "; ".join(objects), "motifs": "; ".join(motifs)} | {
            f"{name}_{language}": self.get(
                f"caption.caption_{suffix}.{key}_{suffix}", optional=optional or name.startswith("object")
            )
            for name, key in _FIELDS.items()
            for language, suffix in _LANGUAGES.items()
        }


def _painting(record: _Record) -> dict[str, str]:
    spelt, code = known(record.get("folkpainting.subject_type")), record.get("folkpainting.subject_type_id")
    coded = next((genre for genre in hwamok_table() if spelt and genre.code == code), None)
    genre = find_hwamok(spelt) or coded
    if spelt and not genre and record.file:
        record.flaws[f"has the genre {spelt!r}, which is not one of the sixteen"].append(record.file)
    styles = record.items("folkpainting.drawing_type")
    return {
        "genre": genre.english if genre else spelt,
        "hwamok": spelt,
        "technique": styles[0] if len(styles) == 1 else "",
        "drawing_type": "; ".join(styles),
        **{column: record.get(f"folkpainting.{key}") for column, key in _COPIED.items()},
        **record.terms_and_captions(optional=False),
    }


def _era_order(eras: pd.Series) -> list[str]:
    ranks = {era: rank for era in eras.unique() for rank, words in enumerate(_ERA_WORDS) if re.search(words, era)}
    return sorted(ranks, key=lambda era: (ranks[era], "말" in era, "후기" in era, "중기" in era, era))


def _manifest_text(eras: list[str], *, overview: bool) -> str:
    text = (DATA / "aihub.yml").read_text(encoding="utf-8").replace("order: []", f"order: {inline(eras)}")
    return text.replace("# - {column: overview", "- {column: overview") if overview else text


def _flaw_notes(download: Download) -> list[str]:
    notes = []
    for flaw, files in download.flaws.items():
        notes += [f"{file}: {flaw}" for file in files[:_FILES_NAMED]]
        notes += [f"  ... and so for {len(files) - _FILES_NAMED:,} more files"] * (len(files) > _FILES_NAMED)
    return notes


def draft_aihub(folder: Path, download: Download, *, overview: bool) -> Draft:
    require_new(folder / PAINTINGS_NAME, folder / CROPS_NAME)
    paintings, crops = [], []
    for stem in sorted({*download.images, *download.records}):
        image, file = download.images.get(stem), download.records.get(stem)
        if image is None:
            download.flaws["has no image, and is left out"].append(download.records[stem])
            continue
        if file is None:
            download.flaws["has no JSON, so no labels or captions"].append(image)
        row, record = {"id": stem, "image": image.relative_to(folder).as_posix()}, _Record(file, download)
        if (name := _STEM.fullmatch(stem)) and name["crop"]:
            crops.append(row | {"painting": name["painting"]} | record.terms_and_captions(optional=True))
        else:
            paintings.append(row | _painting(record))
    if not paintings:
        problem = f"{folder}: AI Hub labels, but no whole painting's image; put 01.원천데이터 in this folder too"
        raise InputError("\n".join([*_flaw_notes(download), problem]))
    table = pd.DataFrame(paintings)
    crop_columns = ["id", "image", "painting", *_Record(None, download).terms_and_captions(optional=True)]
    write_csv(table, folder / PAINTINGS_NAME)
    write_csv(pd.DataFrame(crops, columns=crop_columns), folder / CROPS_NAME)
    write_text(folder / MANIFEST_NAME, _manifest_text(_era_order(table["era"]), overview=overview))
    orphans = len([crop for crop in crops if crop["painting"] not in download.images])
    notes = [
        *_flaw_notes(download),
        f"AI Hub minhwa corpus: {len(table):,} paintings, {(table['genre'] != '').sum():,} of them with a genre; "
        f"{len(crops):,} crops, {orphans:,} of them without their painting.",
        "The overview caption is kept." if overview else "The overview caption states the genre, so it is left out.",
        f"Wrote {folder / PAINTINGS_NAME} and {CROPS_NAME}",
    ]
    return Draft(folder / MANIFEST_NAME, notes)
