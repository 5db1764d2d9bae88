"""The encoders of one run, from the names that a user gives them."""

import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.keys import NoKeyError, fingerprint
from minhwa_lib.features.clip import CLIP, Clip
from minhwa_lib.features.encoders import PatchEncoder
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.siglip import SIGLIP, Siglip
from minhwa_lib.features.text import TextEncoder

PatchEncoderChoice = str | type[PatchEncoder]
"""A SigLIP model on the Hugging Face hub, a class, or `FILE.py:CLASS`."""


def names_a_file(choice: str) -> bool:
    return ".py:" in choice


def _class_in_file(choice: str) -> type[PatchEncoder]:
    file, _, name = choice.rpartition(":")
    spec = spec_from_file_location("users_encoders", file)
    if not (spec and spec.loader and Path(file).is_file()):
        raise InputError(f"{file}: no such file; write the patch encoder as FILE.py:CLASS")
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    finally:
        del sys.modules[spec.name]  # so that Dask sends its workers the class itself
    found = getattr(module, name, None)
    if not (isinstance(found, type) and issubclass(found, PatchEncoder)):
        raise InputError(f"{file}: no subclass of minhwa_lib.PatchEncoder is named {name!r}")
    return found


@dataclass(frozen=True)
class Encoders:
    """Nothing is downloaded or loaded until it is used."""

    runtime: Runtime
    image_choice: str = CLIP
    patch_choice: PatchEncoderChoice = SIGLIP

    @cached_property
    def image(self) -> Clip:
        """Gives the one embedding of a painting that the paper's classifiers read."""
        return Clip.named(self.image_choice, self.runtime)

    @cached_property
    def patch(self) -> PatchEncoder:
        """Gives the patch tokens, and an embedding of the whole canvas."""
        choice = self.patch_choice
        if isinstance(choice, str) and not names_a_file(choice):
            return Siglip.named(choice, self.runtime)
        encoder = (_class_in_file(choice) if isinstance(choice, str) else choice)(self.runtime)
        try:
            fingerprint(encoder)
        except NoKeyError as error:
            raise InputError(f"{encoder.name}: {error}; make or read that object inside `load`") from None
        return encoder

    @cached_property
    def multilingual(self) -> Siglip:
        """Matches pictures with words in any language."""
        return self.patch if isinstance(self.patch, Siglip) else Siglip.named(SIGLIP, self.runtime)

    def reader_of(self, language: str) -> TextEncoder:
        return self.image.text if language == "en" else self.multilingual.text
