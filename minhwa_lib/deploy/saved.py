"""The trained models and search index that a run stores: JSON and safetensors, with a format version."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import replacing, write_text
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.store import Arrays, checksum
from minhwa_lib.study.encoded import EncodedCorpus

FORMAT = 1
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


class IndexedWork(BaseModel):
    id: str
    name: str
    text: str


class Description(BaseModel):
    """`models/models.json`. The arrays under `detector/` and `maps/` know the `objects`; `index/` knows the `works`."""

    format: int = FORMAT
    encoder: str
    patch_encoder: str
    precision: str
    classifiers: list[Classifier]
    objects: list[str]
    indexed_objects: list[str]
    familiarity_threshold: float
    works: list[IndexedWork]
    checksums: dict[str, str] = {}


class _Versioned(BaseModel):
    format: int


class Saved:
    def __init__(self, description: Description, arrays: Arrays) -> None:
        self.description, self.arrays = description, arrays

    def write(self, run: Path) -> None:
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        self.description.checksums = {name: checksum(array) for name, array in arrays.items()}
        with replacing(run / "models" / "models.safetensors") as scratch:
            scratch.write_bytes(save(arrays))
        write_text(run / "models" / "models.json", self.description.model_dump_json(indent=1))

    @classmethod
    def read(cls, run: str | Path) -> Self:
        file = Path(run) / "models" / "models.json"
        try:
            if _Versioned.model_validate_json(text := file.read_bytes()).format > FORMAT:
                raise InputError(f"{file}: written by a newer minhwa; upgrade to open it")
            description = Description.model_validate_json(text)
            arrays = load((file := file.with_suffix(".safetensors")).read_bytes())
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}; `minhwa build` saves it in the curator chapter") from None
        except (ValidationError, SafetensorError):
            raise InputError(f"{file}: the file is damaged; build the run again") from None
        if description.checksums != {name: checksum(array) for name, array in arrays.items()}:
            raise InputError(f"{file}: the file is damaged, or is not the one in models.json; build the run again")
        return cls(description, arrays)

    def under(self, prefix: str) -> Arrays:
        return {name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)}

    def runtime(self, device: str) -> Runtime:
        """Features as the models knew them: int8 stays int8, and fp16 or fp32 never becomes it."""
        if self.description.precision == "int8":
            return Runtime.choose("cpu" if device == "auto" else device, "int8")
        chosen = Runtime.choose(device)
        return Runtime(chosen.device, "fp32" if chosen.device == "cpu" else self.description.precision)

    def encode(self, corpus: Corpus, device: str) -> EncodedCorpus:
        return EncodedCorpus(corpus, self.runtime(device), self.description.encoder, self.description.patch_encoder)
