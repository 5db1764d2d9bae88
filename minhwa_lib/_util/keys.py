"""Cache keys. A key covers values by their content, and code as it stands in memory.

Reading the live code, and not its source file, is what notices a constant or a method that a notebook has changed.
"""

import hashlib
import inspect
import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np

NUMERICAL_PACKAGES = (
    "nncf", "numpy", "open_clip_torch", "opencv-python-headless", "openvino", "pillow", "scikit-image",
    "scikit-learn", "scipy", "torch", "transformers",
)  # fmt: skip
_PLAIN = (type(None), bool, int, float, str, bytes, range, slice, PurePath, np.generic, np.dtype, type(...))


class NoKeyError(TypeError):
    """A value's content cannot be told, so nothing computed from it may be stored."""


def fingerprint(*values: object) -> str:
    """A short hash of some values, and of all the code and constants that they lead to."""
    return hashlib.sha256(repr(_Reader().content(values)).encode()).hexdigest()[:32]


def plain_hash(*values: object) -> str:
    """A short hash of values that JSON can spell. Runs store these, so it must never change."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


@cache
def package_versions() -> dict[str, str]:
    return {package: version(package) for package in NUMERICAL_PACKAGES}


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "minhwa_lib"


def _is_settled(module: str) -> bool:
    """Whether a name is enough to tell this module's code: it is an installed package, or our own plumbing."""
    if _is_ours(module):
        return module.startswith("minhwa_lib._util")
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module.partition(".")[0] in sys.stdlib_module_names or "-packages" in file


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


class _Reader:
    """Turns values into nested lists of plain ones. Each function and class is spelt out once."""

    def __init__(self) -> None:
        self._seen: set[object] = set()

    def content(self, value: Any) -> object:
        if isinstance(value, _PLAIN):
            return value
        if isinstance(value, np.ndarray) and value.dtype != object:
            return value.dtype.str, value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        if isinstance(value, Mapping):
            return self.content(list(value.items()))
        if isinstance(value, list | tuple | np.ndarray):
            return [self.content(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(repr(self.content(item)) for item in value)
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        return self._object(value)

    def _object(self, value: Any) -> object:
        match value:
            case CodeType():
                return value.co_code, value.co_names, self.content(value.co_consts)
            case ModuleType():
                return value.__name__
            case re.Pattern():
                return value.pattern, value.flags
            case property():
                return self.content(value.fget)
            case cached_property():
                return self.content(value.func)
            case partial():
                return self.content([value.func, value.args, value.keywords])
        if hasattr(value, "__wrapped__"):  # a class method, or a function behind a cache
            return self.content(value.__wrapped__)
        if isinstance(getattr(value, "key", None), str):
            return value.key
        if is_dataclass(value):
            settings = [getattr(value, each.name) for each in fields(value) if each.compare]
            return self.content([type(value), settings])
        if hasattr(value, "get_params"):  # a scikit-learn estimator
            return self.content([type(value), value.get_params(deep=False)])
        if type(value).__module__.partition(".")[0] == "pandas":
            return joblib.hash(value)
        if inspect.isbuiltin(value) or isinstance(value, np.ufunc):
            return value.__name__
        raise NoKeyError(f"the content of a {type(value).__name__} cannot be told")

    def _definition(self, definition: type | FunctionType) -> object:
        module = definition.__module__
        if hasattr(definition, "__wrapped__"):
            return self.content(definition.__wrapped__)
        if _is_settled(module):
            package = sys.modules.get(module.partition(".")[0])
            return module, definition.__qualname__, str(getattr(package, "__dict__", {}).get("__version__"))
        if definition in self._seen:
            return definition.__qualname__
        self._seen.add(definition)
        parts = _class_parts(definition) if isinstance(definition, type) else _function_parts(definition)
        return definition.__qualname__, [self._part(part, module) for part in parts]

    def _part(self, part: object, module: str) -> object:
        try:
            return self.content(part)
        except NoKeyError:
            if _is_ours(module):  # a lock or a descriptor, which holds no setting
                return type(part).__name__
            raise


def _class_parts(cls: type) -> Iterator[object]:
    yield from cls.__bases__
    for name, member in vars(cls).items():
        written = inspect.isfunction(member) and inspect.unwrap(member).__code__.co_filename != "<string>"
        if written or not name.startswith(("__", "_abc_")):
            yield name
            yield member


def _function_parts(function: FunctionType) -> Iterator[object]:
    yield function.__code__
    yield function.__defaults__
    yield function.__kwdefaults__
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    names = list(dict.fromkeys(_names_in(function.__code__)))
    scopes = [function.__globals__]
    for name in names:
        module = function.__globals__.get(name)
        if isinstance(module, ModuleType) and not _is_settled(module.__name__):
            scopes.append(vars(module))
    for scope in scopes:
        for name in (name for name in names if name in scope):
            # In our modules, data with a lower-case name is working state, such as the loaded networks.
            if name.isupper() or callable(scope[name]) or not _is_ours(scope.get("__name__", "")):
                yield scope[name]
