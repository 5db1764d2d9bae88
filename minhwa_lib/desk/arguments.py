"""What the desk accepts from a page. Anything else is refused before an action runs."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from minhwa_lib.corpus.cells import tidy

MAX_CHARACTERS = 200
MAX_PAYLOAD_BYTES = 2**30


def _one_line(text: str) -> str:
    text = " ".join(tidy(text).split())
    if any(unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff" for letter in text):
        raise ValueError("it holds a control character")
    return text


Text = Annotated[str, Field(max_length=MAX_CHARACTERS), AfterValidator(_one_line)]
Count = Annotated[int, Field(ge=0)]
PageSize = Annotated[int, Field(ge=0, le=10_000)]
Side = Annotated[int, Field(ge=1, le=4096)]
_Pixels = Annotated[float, Field(allow_inf_nan=False, ge=-1e9, le=1e9)]
GivenBox = tuple[_Pixels, _Pixels, _Pixels, _Pixels]


class Like(BaseModel):
    id: str
    box: GivenBox


def refusal(action: str, error: ValidationError) -> str:
    return "\n".join(f"{action}: {each['loc'][0]}: {each['msg']}" for each in error.errors())
