"""Reading a YAML file that people edit by hand, and explaining their slips."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from minhwa_lib._util.errors import InputError, suggest

Model = TypeVar("Model", bound=BaseModel)

_ADVICE = {
    "model_type": "expected keys and values, as in {key: value}",
    "dict_type": "expected keys and values, as in {key: value}",
    "list_type": "expected a list, as in [first, second]",
    "string_type": "expected one name or value; put it in quotes if it holds a colon, comma or bracket",
}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_absent(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        return {key: value for key, value in keys.items() if value is not None or key not in cls.model_fields}


class _TextLoader(yaml.BaseLoader):
    """Keeps every value as text, so that a column named `No` or an era `010` survives, and refuses a repeated key."""

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in ("", "~", "null") else super().construct_scalar(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def _explain(error: ErrorDetails, model: type[BaseModel], sections: Mapping[str, type[BaseModel]]) -> str:
    place = [str(part) for part in error["loc"]]
    key = ".".join(place)
    if error["type"] == "extra_forbidden":
        section = next((sections[part] for part in reversed(place[:-1]) if part in sections), model)
        return f"unknown key {key!r}; {suggest(place[-1], section.model_fields)}"
    if error["type"] == "missing":
        return f"key {key!r} is missing; add it"
    message = _ADVICE.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message


def read_settings(path: Path, model: type[Model], sections: Mapping[str, type[BaseModel]], hint: str) -> Model:
    """Validate a YAML file. `sections` gives the model under each nested key; `hint` says how to get such a file."""
    try:
        content = yaml.load(path.read_bytes(), _TextLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; {hint}") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(
            f"{path}: {line}not valid YAML: {error.problem}; give each key once, indent with spaces, "
            "and put text that holds a colon or backslash in 'single quotes'"
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not UTF-8 text; save the YAML file as UTF-8") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected `key: value` lines; {hint}")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = (f"{path}: {_explain(problem, model, sections)}" for problem in error.errors())
        raise InputError("\n".join(problems)) from None


def inline(value: object) -> str:
    """A value as YAML on one line."""
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6)[1:-2]
