"""JSON in which an array is half-precision numbers in base 64."""

import base64
import json

import numpy as np


def _packed(values: np.ndarray) -> dict[str, str]:
    return {"float16": base64.b64encode(values.astype("<f2").tobytes()).decode()}


def unpacked(packed: dict[str, str]) -> np.ndarray:
    return np.frombuffer(base64.b64decode(packed["float16"]), "<f2")


def to_json(value: object) -> str:
    return json.dumps(value, default=_packed, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
