"""The trained models and search index that a run stores: JSON and safetensors, with a format version."""

from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_bytes, write_text
from minhwa_lib.features.choice import Encoders, PatchEncoderChoice
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import Arrays, checksum, under
from minhwa_lib.motifs import Motif, Space
from minhwa_lib.motifs.repertoire import Repertoire

FORMAT = 2
Reliability = Literal["validated", "unreliable", "unvalidated"]


class Classifier(BaseModel):
    """Its arrays are `classifiers/N/{mean,weights,bias}`, N being its place in the list."""

    label: str
    classes: list[str]
    languages: list[str]
    """The caption languages that it reads; none if it reads the picture alone."""
    masked_names: list[str]
    kept_words: list[str]
    temperature: float
    coverage: float
    shortlist_threshold: float
    reliability: Reliability
    language_after_masking: bool = False
    """Format 1 told a caption's language from its masked text, and its classifiers are still fed that way."""

    def shortlist_lengths(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities >= self.shortlist_threshold).sum(1).clip(1)


class IndexedWork(BaseModel):
    id: str
    name: str
    text: str


class Description(BaseModel):
    """`models.json`. The arrays under `index/` know the `works`, and `motifs/forms` the `indexed_objects`.

    `predict` reports the `objects`. In format 1 it finds them with the arrays under `detector/` and `maps/`.
    """

    format: int = FORMAT
    encoder: str
    patch_encoder: str
    own_patch_encoder: bool = False
    """If so, `patch_encoder` is only the name of a class: a run never says what code to load."""
    multilingual_encoder: str = ""
    precision: str
    find_frames: bool = False
    """Whether the models saw paintings cut to their frames."""
    classifiers: list[Classifier] = []
    objects: list[str] = []
    indexed_objects: list[str] = []
    glossary: list[Motif] = []
    familiarity_threshold: float
    works: list[IndexedWork]
    checksums: dict[str, str] = {}


class _Versioned(BaseModel):
    format: int


class Saved:
    def __init__(self, description: Description, arrays: Arrays) -> None:
        self.description, self.arrays = description, arrays

    def write(self, run: Path, folder: str = "models") -> None:
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        self.description.checksums = {name: checksum(array) for name, array in arrays.items()}
        write_bytes(run / folder / "models.safetensors", save(arrays))
        write_text(run / folder / "models.json", self.description.model_dump_json(indent=1))

    @classmethod
    def read(cls, run: str | Path, folder: str = "models") -> Self:
        file = Path(run) / folder / "models.json"
        try:
            text = file.read_bytes()
            if _Versioned.model_validate_json(text).format > FORMAT:
                raise InputError(f"{file}: written by a newer minhwa; upgrade to open it")
            description = Description.model_validate_json(text)
            file = file.with_suffix(".safetensors")
            arrays = load(file.read_bytes())
        except OSError as error:
            raise InputError(
                f"{file}: {error.strerror}; `minhwa build` saves it, in the curator and motifs chapters"
            ) from None
        except (ValidationError, SafetensorError):
            raise InputError(f"{file}: the file is damaged; build the run again") from None
        if description.checksums != {name: checksum(array) for name, array in arrays.items()}:
            raise InputError(f"{file}: the file is damaged, or is not the one in models.json; build the run again")
        for classifier in description.classifiers:
            classifier.language_after_masking |= description.format == 1
        return cls(description, arrays)

    def runtime(self, device: str) -> Runtime:
        """Features as the models knew them: int8 stays int8, and fp16 or fp32 never becomes it."""
        if self.description.precision == "int8":
            return Runtime.choose("cpu" if device == "auto" else device, "int8")
        chosen = Runtime.choose(device)
        return Runtime(chosen.device, "fp32" if chosen.device == "cpu" else self.description.precision)

    def encoders(self, device: str, own: PatchEncoderChoice | None = None) -> Encoders:
        """The encoders that the models were trained on. One of the user's `own` must be named again."""
        description = self.description
        encoders = Encoders(self.runtime(device), description.encoder, own or description.patch_encoder)
        if (description.own_patch_encoder and not own) or (own and encoders.patch.name != description.patch_encoder):
            raise InputError(
                f"this run was built with the patch encoder {description.patch_encoder}; "
                "name it with --patch-encoder FILE.py:CLASS if it is your own, and otherwise leave that option out"
            )
        return encoders

    def multilingual(self, device: str) -> Siglip:
        """Reads words in any language, and details, into the space of the index."""
        name = self.description.multilingual_encoder or self.description.patch_encoder
        return Siglip.named(name, self.runtime(device))

    @cached_property
    def repertoire(self) -> Repertoire:
        space = Space(self.description.multilingual_encoder, **under("space", self.arrays))
        return Repertoire(space, self.arrays["motifs/forms"])
