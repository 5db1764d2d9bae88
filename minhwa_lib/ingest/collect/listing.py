"""One downloadable work, in the same terms whichever service described it."""

import re
from dataclasses import dataclass, fields

from minhwa_lib.corpus.cells import plain_text
from minhwa_lib.corpus.sheets import as_text

CC0 = "https://creativecommons.org/publicdomain/zero/1.0/"
_FREE = re.compile(r"https?://creativecommons\.org/publicdomain/(zero|mark)/")
_LONGEST_DATING = 200


@dataclass(frozen=True, kw_only=True)
class Listing:
    """`image_urls` are alternatives, best first. Text fields take what the service gave: None, HTML or a list."""

    id: str
    image_urls: tuple[str, ...]
    title: object = ""
    artist: object = ""
    date: object = ""
    century: str = ""
    culture: object = ""
    medium: object = ""
    description: object = ""
    keywords: object = ""
    institution: object = ""
    accession_number: object = ""
    group: str = ""
    credit: object = ""
    rights: object = ""
    url: object = ""

    def row(self, image: str) -> dict[str, str]:
        names = [field.name for field in fields(self) if field.name not in ("id", "image_urls")]
        cells = {name: plain_text(as_text(getattr(self, name))) for name in names}
        supports = [name for name in ("silk", "paper", "hemp", "canvas") if name in cells["medium"].lower()]
        return {"id": self.id, "image": image, "genre": "", **cells} | {
            "support": supports[0] if len(supports) == 1 else "",
            "redistributable": "yes" if _FREE.match(cells["rights"]) else "no",
        }


def century(earliest: int | None, latest: int | None) -> str:
    """The century of a dating's middle, such as `1700s`, unless the dating is too vague."""
    if not earliest or not latest or not 0 < earliest <= latest <= earliest + _LONGEST_DATING:
        return ""
    return f"{(earliest + latest) // 200 * 100}s"
