"""Finding the file that a catalogue's cell means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from minhwa_lib.corpus.archives import archive_of
from minhwa_lib.corpus.cells import tidy
from minhwa_lib.corpus.images import is_image

OUTPUT_MARKER = ".minhwa-output"
"""A file of this name marks a folder that we wrote, whose pictures and tables are no part of a collection."""
_OTHER_PICTURES = {
    ".psd", ".psb", ".pdf", ".ai", ".eps", ".svg", ".jxl", ".tga", ".pcx", ".djvu",
    ".dng", ".raw", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".iiq", ".3fr",
}  # fmt: skip
_BACK = {"verso", "back", "reverse", "뒷면", "후면"}


def is_hidden(name: str) -> bool:
    """What systems and editors leave beside real files: `._a.jpg`, `__MACOSX`, Excel's `~$a.xlsx`, thumbnails."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def _is_output(folders: list[str], names: list[str]) -> bool:
    return OUTPUT_MARKER in names or {"notebooks", "results"} <= set(folders)  # older runs have no marker


def list_files(folder: Path) -> list[Path]:
    """Every visible file under a folder, through links, except in the folders below it that we wrote."""
    files: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        if here.resolve() in seen or (here != folder and _is_output(folders, names)):
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        files += [here / name for name in names if not is_hidden(name)]
    return sorted(files, key=lambda file: tidy(file.as_posix()))


def list_images(folder: Path) -> list[Path]:
    return [file for file in list_files(folder) if is_image(file)]


def passed_over(files: list[Path]) -> list[Path]:
    """Pictures in a format that cannot be read, and of which no readable copy has the same name."""
    readable = {name_key(file.stem) for file in files if is_image(file)}
    return [file for file in files if file.suffix.lower() in _OTHER_PICTURES and name_key(file.stem) not in readable]


def as_path(cell: str) -> str:
    """A path as it was pasted: from Windows' "Copy as path", which adds quotation marks, or as a `file:` address."""
    text = cell.strip('"')
    if text.lower().startswith("file:"):
        return re.sub(r"^/+(?=[A-Za-z]:)|^//(?=/)", "", unquote(text[len("file:") :]))
    return text


def name_key(name: str) -> str:
    """File names as Windows and macOS compare them."""
    return tidy(name).casefold()


def _tokens(name: str) -> tuple[str, ...]:
    words = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", name).casefold())
    return tuple(word.lstrip("0") or "0" for word in words)


def match_accessions(numbers: Iterable[str], files: Iterable[Path]) -> dict[str, list[Path]]:
    """Give each file to the longest accession number that its name starts with.

    Punctuation and leading zeros do not count, so `1998.12.3` gets `1998_12_03_recto.tif`. The back of a work, a
    second format of one scan, and a name that two numbers spell equally well are left over.
    """
    spelt: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for number in dict.fromkeys(numbers):
        spelt[_tokens(number)].append(number)
    # If 1998.12.3 has a row of its own, then 1998_12_4 is another work and not a view of 1998.12.
    parents = {tokens[:length] for tokens in spelt for length in range(1, len(tokens))}
    found: dict[str, dict[Path, Path]] = defaultdict(dict)
    for file in sorted(files, key=lambda file: (len(_tokens(file.stem)), _tokens(file.stem), file)):
        tokens = _tokens(file.stem)
        length = next((length for length in range(len(tokens), 0, -1) if tokens[:length] in spelt), 0)
        start, rest = tokens[:length], tokens[length:]
        if not length or _BACK.intersection(rest) or (rest and rest[0].isdigit() and start in parents):
            continue
        owners = spelt[start]
        if len(owners) > 1:
            owners = [number for number in owners if re.match(rf"{re.escape(number)}(?![^\W_])", tidy(file.stem))]
        if len(owners) == 1:
            found[owners[0]].setdefault(file.with_suffix(""), file)
    return {number: list(scans.values()) for number, scans in found.items()}


class Finder:
    """Resolves paths that were typed on another system: backslashes, drive letters, letter case, decomposed Hangul.

    With an image folder, a cell may also be a bare file name or an accession number.
    """

    def __init__(self, root: Path, image_folder: str | None = None) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self.root = root
        self.folder = self.path(image_folder) if image_folder else None

    @cached_property
    def images(self) -> list[Path]:
        return list_images(self.folder) if self.folder else []

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for file in self.images:
            index[name_key(file.name)].append(file)
        return dict(index)

    def _child(self, folder: Path, name: str) -> Path | None:
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list, {"..": [".."]})
            for entry in folder.iterdir() if os.access(folder, os.R_OK) and folder.is_dir() else ():
                self._listings[folder][name_key(entry.name)].append(entry.name)
        entries = self._listings[folder].get(name_key(name), [])
        entries = [entry for entry in entries if tidy(entry) == name] or entries
        return folder / entries[0] if len(entries) == 1 else None

    def _follow(self, start: Path, parts: tuple[str, ...]) -> Path | None:
        for position, part in enumerate(parts):
            if start.suffix.lower() == ".zip" and start.is_file():
                return start.joinpath(*parts[position:])
            child = self._child(start, part)
            if child is None:
                return None
            start = child
        return start

    def _existing(self, start: Path, text: str) -> Path | None:
        # `os.path`, because a long text in the wrong column would make `Path.exists` raise.
        if os.path.exists(start / text):  # noqa: PTH110
            return start / text
        typed = PureWindowsPath(text)
        if not typed.anchor:
            return self._follow(start, typed.parts)
        # A path from another computer: the collection has moved, and only its tail still holds.
        tails = (self._follow(start, typed.parts[cut:]) for cut in range(1, len(typed.parts)))
        return self._follow(Path(typed.anchor.replace("\\", "/")), typed.parts[1:]) or next(filter(None, tails), None)

    def path(self, text: str) -> Path:
        """The file or folder that a path means, or else where it was expected."""
        return self._existing(self.root, text) or self.root / text.replace("\\", "/")

    def candidates(self, text: str) -> list[Path]:
        """The image that a path or file name means; several if it is ambiguous."""
        text = as_path(text)
        if not is_image(text):
            return [self.root / text] if os.path.isfile(self.root / text) else []  # noqa: PTH113
        file = (self.folder and self._existing(self.folder, text)) or self._existing(self.root, text)
        if file or not self.folder:
            return [file] if file else []
        # Namesakes in other folders are other works, so the folders that the cell names must agree.
        tail = [name_key(part) for part in PureWindowsPath(text).parts[-2:]]
        named = self._by_name.get(tail[-1], [])
        return [file for file in named if len(tail) == 1 or name_key(file.parent.name) == tail[0]]

    def expected(self, text: str) -> Path:
        """Where a file that was not found should have been."""
        return (self.folder or self.root) / as_path(text).replace("\\", "/")

    def place(self, file: Path) -> str:
        """Where a file lies in the collection, or its bare name if it is missing or lies outside."""
        if os.path.isfile(file) or archive_of(file):  # noqa: PTH113
            for start in filter(None, (self.root, self.folder)):
                for spell in (os.path.abspath, os.path.realpath):
                    if Path(spell(file)).is_relative_to(spell(start)):
                        return tidy(Path(spell(file)).relative_to(spell(start)).as_posix())
        return tidy(file.name)
