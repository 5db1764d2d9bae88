"""The YAML file that says which columns of a catalogue mean what."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from minhwa_lib.corpus.generated import DemoOptions
from minhwa_lib.corpus.settings import Section, read_settings

Language = Literal["en", "ko"]
BoxColumns = tuple[str, str, str, str]
# The columns that a COCO file is read into.
COCO_COLUMNS = {"painting": "painting", "box": ("x", "y", "width", "height"), "targets": {"objects": "category"}}


def _column_shorthand(value: Any) -> Any:
    return value if isinstance(value, dict | Section) else {"column": value}


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_one_or_more)]


class Label(Section):
    kind: Literal["content", "style"]
    aliases: dict[str, Names] = Field(default_factory=dict)
    order: list[str] = Field(default_factory=list)
    keep: Names = Field(default_factory=list)


class Caption(Section):
    column: str
    field: str | None = None
    language: Language | None = None


class Terms(Section):
    column: str
    size: int | None = Field(None, gt=0)
    words: bool = False


Captions = Annotated[list[Annotated[Caption, BeforeValidator(_column_shorthand)]], BeforeValidator(_one_or_more)]
Vocabularies = dict[str, Annotated[Terms, BeforeValidator(_column_shorthand)]]


class _Table(Section):
    """The keys that paintings and crops share."""

    id: str | None = None
    image: str | None = None
    captions: Captions = Field(default_factory=list)

    @field_validator("captions")
    @classmethod
    def _each_once(cls, captions: list[Caption]) -> list[Caption]:
        columns = [caption.column for caption in captions]
        if repeated := [column for column in columns if columns.count(column) > 1]:
            raise ValueError(f"{repeated[0]!r} is listed twice; remove one")
        return captions

    @field_validator("box", "subject_box", mode="before", check_fields=False)
    @classmethod
    def _four_columns(cls, box: Any) -> Any:
        if not isinstance(box, list | tuple) or len(box) != 4:
            raise ValueError("name four columns, as in [x, y, width, height]")
        return box


def is_coco(catalogue: str) -> bool:
    return catalogue.lower().endswith(".json")


class Crops(_Table):
    catalogue: str
    painting: str
    box: BoxColumns | None = None
    targets: Vocabularies = Field(min_length=1)
    absent_paintings: Literal["error", "keep"] = "error"

    @model_validator(mode="before")
    @classmethod
    def _coco_defaults(cls, keys: Any) -> Any:
        return COCO_COLUMNS | keys if isinstance(keys, dict) and is_coco(str(keys.get("catalogue"))) else keys

    @model_validator(mode="after")
    def _has_pixels(self) -> Self:
        if not (self.box or self.image):
            raise ValueError("give `box: [x, y, width, height]`, `image`, or both")
        return self


class Manifest(_Table):
    title: str = "Untitled collection"
    credit: str = ""
    generated: DemoOptions | None = None
    catalogue: str | None = None
    folders: str | None = None
    image_folder: str | None = None
    encoding: str = "utf-8-sig"
    separator: str = Field(";", min_length=1)
    name: str | None = None
    source: str | None = None
    artist: str | None = None
    link: str | None = None
    group: str | None = None
    folds: str | None = None
    subject_box: BoxColumns | None = None
    find_frames: bool = True
    glossary: str | None = None
    replace_glossary: bool = False
    redistributable: bool | str = False
    labels: dict[str, Label] = Field(default_factory=dict)
    inventory: Vocabularies = Field(default_factory=dict)
    crops: Crops | None = None

    @field_validator("redistributable", mode="before")
    @classmethod
    def _yes_no_or_column(cls, value: Any) -> Any:
        return {"true": True, "yes": True, "false": False, "no": False}.get(str(value).lower(), value)

    @model_validator(mode="after")
    def _has_paintings(self) -> Self:
        if bool(self.catalogue) == bool(self.folders):
            raise ValueError("give either `catalogue: TABLE` or `folders: FOLDER`")
        if self.catalogue and not self.image:
            raise ValueError("add `image: COLUMN`, the catalogue's column of file names")
        return self


_SECTIONS: dict[str, type[BaseModel]] = {
    "generated": DemoOptions,
    "labels": Label,
    "captions": Caption,
    "inventory": Terms,
    "targets": Terms,
    "crops": Crops,
}


def read_manifest(path: Path) -> Manifest:
    return read_settings(path, Manifest, _SECTIONS, hint="`minhwa init FOLDER` drafts a manifest")
