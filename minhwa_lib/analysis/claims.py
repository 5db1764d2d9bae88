"""What a chapter declares in the `.chapter.yml` file beside it: its needs, and the claims that it tests."""

import math
import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from minhwa_lib._util.resources import SHIPPED
from minhwa_lib.corpus.settings import Section, read_settings

SUFFIX = ".chapter.yml"
Direction = Literal["above", "below", "same", "not above", "not below"]


class Claim(Section):
    """It holds only if every comparison does. A difference within `margin` counts as none.

    `expects` is one direction, or one for each named part. The chapter adds each part's `rows` as it measures them.
    """

    statement: str
    published: str = ""
    expects: dict[str, Direction]
    margin: float = 0.02
    basis: str = ""
    rows: dict[str, list[dict[str, Any]]] = Field(default_factory=dict)

    @field_validator("expects", mode="before")
    @classmethod
    def _one_part(cls, expects: Any) -> Any:
        return {"": expects} if isinstance(expects, str) else expects

    @property
    def testable(self) -> bool:
        parts = [self.rows.get(part, []) for part in self.expects]
        return all(parts) and not any(math.isnan(row["value"] + row["p"]) for rows in parts for row in rows)


class Declaration(Section):
    needs: list[str] = Field(default_factory=list)
    claims: dict[str, Claim] = Field(default_factory=dict)


def chapter_name(file: Path) -> str:
    """A chapter's file name, less its number and suffixes."""
    return re.sub(r"^\d+[a-z]?_", "", file.name.partition(".")[0])


def declarations(folder: Path = SHIPPED / "notebooks") -> dict[str, Declaration]:
    """The declarations in a folder, by chapter, in the order of their numbers."""
    return {
        chapter_name(file): read_settings(file, Declaration, {"claims": Claim}, hint="see docs/python.md")
        for file in sorted(folder.glob(f"*{SUFFIX}"))
    }
