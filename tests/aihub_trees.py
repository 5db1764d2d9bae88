"""Rewrite a generated demo in the layout of the AI Hub minhwa corpus, whose own files cannot be shared."""

import csv
import json
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from PIL import Image

from minhwa_lib.demo.captions import hwamok_of
from minhwa_lib.demo.vocabulary import CAPTION_FIELDS, LIST_SEPARATOR, MOTIFS_IN_KOREAN, SYMBOLS

Row = dict[str, str]
Entry = tuple[PurePosixPath, bytes]

_WHOLE, _DETAIL = "기본데이터", "상세묘사데이터"
_VALIDATION_EVERY, _PAIRED_TECHNIQUE_EVERY, _THIRD_OBJECT_EVERY = 8, 11, 5
_LANGUAGES = {"ko": "kor", "en": "eng"}
_KOREAN = {
    "late Joseon": "조선후기",
    "colonial period": "일제강점기",
    "post-liberation": "광복이후",
    "colour": "채색",
    "light wash": "담채",
    "ink": "수묵",
    "animals and plants": "동식물",
    "letters": "문자",
    "scenery": "산수",
    "still life": "기물",
    "people": "인물",
    **MOTIFS_IN_KOREAN,
    **{name: symbol.korean for name, symbol in SYMBOLS.items()},
}


def write_aihub_tree(demo_folder: Path, target: Path, *, zipped: bool = False, decomposed: bool = False) -> None:
    """Write every painting and crop of a demo under ``target``, with the flaws of the real release.

    Besides the demo's own rows there is one image without JSON (serial 9998) and one crop whose painting is
    absent (serial 9999), both in the first painting's genre.

    Parameters
    ----------
    zipped
        Write one ZIP in place of each leaf folder, with a byte-order mark on the JSON.
    decomposed
        Spell paths in decomposed Hangul (NFD), as macOS does.
    """
    leaves: dict[str, list[tuple[str, bytes]]] = defaultdict(list)
    for path, content in _entries(demo_folder, "utf-8-sig" if zipped else "utf-8"):
        leaves[unicodedata.normalize("NFD" if decomposed else "NFC", str(path.parent))].append((path.name, content))
    for leaf, files in leaves.items():
        if zipped:
            (target / leaf).parent.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(target / f"{leaf}.zip", "w") as archive:
                for name, content in files:
                    archive.writestr(zipfile.ZipInfo(name), content)
        else:
            (target / leaf).mkdir(parents=True, exist_ok=True)
            for name, content in files:
                (target / leaf / name).write_bytes(content)


def _read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _entries(demo_folder: Path, encoding: str) -> Iterator[Entry]:
    def pair(painting: Row, split: str, part: str, name: str, row: Row, crop_names: list[str]) -> list[Entry]:
        hwamok = hwamok_of(painting["genre"])
        leaf = f"{part}_{int(hwamok.number):02d}.{hwamok.hangul}"
        image = demo_folder / row["image"]
        label = json.dumps(_record(painting, row, name, image, crop_names), ensure_ascii=False, indent=2)
        return [
            (PurePosixPath(split, "01.원천데이터", f"{split[0]}S_{leaf}", f"{name}.jpg"), image.read_bytes()),
            (PurePosixPath(split, "02.라벨링데이터", f"{split[0]}L_{leaf}", f"{name}.json"), label.encode(encoding)),
        ]

    paintings = _read_table(demo_folder / "paintings.csv")
    crops: dict[str, list[Row]] = defaultdict(list)
    for crop in _read_table(demo_folder / "crops.csv"):
        crops[crop["painting"]].append(crop)
    serials: Counter[str] = Counter()
    for position, painting in enumerate(paintings, start=1):
        code = hwamok_of(painting["genre"]).code
        serials[code] += 2 if position % 7 == 0 else 1  # real serial numbers have gaps
        name = f"{code}_{serials[code]:04d}"
        split = "Validation" if position % _VALIDATION_EVERY == 0 else "Training"
        details = {f"{name}_{serial}": crop for serial, crop in enumerate(crops[painting["id"]], start=1)}
        painting = _with_quirks(painting, position)
        yield from pair(painting, split, _WHOLE, name, painting, list(details))
        for crop_name, crop in details.items():
            yield from pair(painting, split, _DETAIL, crop_name, _as_captioned_row(crop), [])
    first = paintings[0]
    code = hwamok_of(first["genre"]).code
    yield pair(first, "Training", _WHOLE, f"{code}_9998", first, [])[0]
    orphan = next((_as_captioned_row(rows[0]) for rows in crops.values() if rows), first)
    yield from pair(first, "Training", _DETAIL, f"{code}_9999_1", orphan, [])


def _with_quirks(painting: Row, position: int) -> Row:
    """Give some paintings a pair of techniques, and some a third object description."""
    row = dict(painting)
    if position % _PAIRED_TECHNIQUE_EVERY == 0:
        row["technique"] += LIST_SEPARATOR + ("light wash" if row["technique"] == "ink" else "ink")
    if position % _THIRD_OBJECT_EVERY == 0:
        row |= {"object3_en": "A red seal is stamped in a corner.", "object3_ko": "모서리에 붉은 낙관이 찍혀 있다."}
    return row


def _as_captioned_row(crop: Row) -> Row:
    fields = ("overview", "summary", "object1")
    return crop | {f"{field}_{language}": crop[f"caption_{language}"] for field in fields for language in _LANGUAGES}


def _in_korean(cell: str) -> str:
    return ", ".join(_KOREAN[item] for item in cell.split(LIST_SEPARATOR))


def _captions(row: Row, language: str) -> Row:
    """Return one language's block, in which only the object fields may be absent."""
    texts = {field: row.get(f"{field}_{language}", "") for field in (*CAPTION_FIELDS, "object3")}
    return {
        f"{'normal' if field == 'summary' else field}_{_LANGUAGES[language]}": text
        for field, text in texts.items()
        if text or not field.startswith("object")
    }


def _record(painting: Row, row: Row, name: str, image: Path, crop_names: list[str]) -> dict[str, object]:
    """Return the JSON of ``row``, which is the painting itself or one of its crops."""
    hwamok = hwamok_of(painting["genre"])
    with Image.open(image) as opened:
        width, height = opened.size
    return {
        "images": {
            "file_name": name,
            "base_name": "_".join(name.split("_")[:2]),
            "object_file_name": ", ".join(crop_names),
            "format": "jpg",
            "img_width": width,
            "img_height": height,
        },
        "folkpainting": {
            "folkpainting_name": hwamok.hangul,
            "subject_type": hwamok.hangul,
            "subject_type_id": hwamok.code,
            "theme_type": _in_korean(painting["theme"]),
            "object": _in_korean(row["objects"]),
            "purpose": _in_korean(row["motifs"]),
            "drawing_type": _in_korean(painting["technique"]),
            "painting_type": "족자",
            "ground_material": "종이",
            "sources": painting["museum"].replace("Demo Museum", "예시박물관"),
            "creator": "미상",
            "era": _in_korean(painting["era"]),
            "region": "미상",
            "description": row["summary_ko"],
        },
        "caption": {f"caption_{suffix}": _captions(row, language) for language, suffix in _LANGUAGES.items()},
    }
