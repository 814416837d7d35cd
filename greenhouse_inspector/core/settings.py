"""Typed settings that refuse what they do not understand, and their YAML files."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from greenhouse_inspector.core.durable import whole_file
from greenhouse_inspector.core.errors import InputError, blaming

Model = TypeVar("Model", bound=BaseModel)


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                raise ValueError(unknown_name("setting", str(name), list(cls.model_fields)))
        return given


def unknown_name(kind: str, name: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(known)}"
    return f"unknown {kind} '{name}'; {hint}"


def validate(model: type[Model], given: object) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise InputError(describe_error(error.errors()[0])) from error


def describe_error(error: Mapping[str, Any]) -> str:
    """One of pydantic's, in a line."""
    place = ".".join(str(p + 1 if isinstance(p, int) else p) for p in error["loc"])
    cause = str(error["msg"]).removeprefix("Value error, ")
    if error["type"] != "missing" and isinstance(error["input"], str | int | float):
        cause += f", not {error['input']!r}"
    return f"{place}: {cause}" if place else cause


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML would silently keep the last of two equal keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise InputError(f"line {key.start_mark.line + 1}: '{key.value}' is given twice")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(model: type[Model], path: Path) -> Model:
    with blaming(path, yaml.YAMLError, ValueError), path.open("rb") as file:
        return validate(model, yaml.load(file, _UniqueKeyLoader) or {})


def write_yaml(settings: BaseModel, path: Path, mode: int = 0o666) -> None:
    plain = settings.model_dump(mode="json", exclude_none=True)
    text = yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, default_flow_style=None)
    with whole_file(path, mode) as file:
        file.write_text(text, encoding="utf-8")
