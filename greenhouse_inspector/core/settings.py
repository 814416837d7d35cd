"""Typed settings that refuse what they do not understand, and their files."""

import difflib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from greenhouse_inspector.core.durable import whole_file
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import MAX_TEXT_MEGABYTES, check_size

Model = TypeVar("Model", bound=BaseModel)
_UNSEEN = {"\t": "; indent with spaces, not tabs", "\xa0": "; replace the non-breaking space"}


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
    if error["type"] == "float_parsing" and re.fullmatch(r"-?\d+,\d+", str(error["input"])):
        cause += "; write it with a decimal point"
    elif error["type"] == "too_long" and error["ctx"]["field_type"] == "Tuple":
        cause += "; is a decimal comma in it?"
    elif error["type"].startswith("date_"):
        cause = f"'{error['input']}' must be a date written as 2027-01-31"
    return f"{place}: {cause}" if place else cause


class _Loader(yaml.CSafeLoader):
    """PyYAML would silently keep the last of two equal keys, and read 045 as 37 or 1.10 as 1.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise InputError(f"line {key.start_mark.line + 1}: '{key.value}' is given twice")
            seen.add(str(key.value))
            if key.value == "name" and isinstance(value, yaml.ScalarNode):
                value.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: yaml.ScalarNode) -> int | str:
        """What YAML 1.1 takes for octal or for base 60 is left as text, for its field to read."""
        odd = re.match(r"[-+]?0\d|.*:", node.value)
        return str(node.value) if odd else int(self.construct_yaml_int(node))


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_whole_number)


def parse_yaml(content: bytes | str) -> Any:
    try:
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        typed = content if isinstance(content, str) else content.decode(errors="replace")
        near = "".join(typed.splitlines()[max(line - 2, 0) : line])
        hints = "".join(hint for mark, hint in _UNSEEN.items() if mark in near)
        raise InputError(f"line {line}: {error.problem}{hints}") from error
    except yaml.YAMLError as error:
        raise InputError("not UTF-8 text; save it as UTF-8") from error


def read_yaml(model: type[Model], path: Path) -> Model:
    with blaming(path, ValueError):
        return validate(model, parse_yaml(check_size(path).read_bytes()) or {})


def read_json(path: Path, megabytes: int = MAX_TEXT_MEGABYTES) -> Any:
    with blaming(path):
        try:
            return json.loads(check_size(path, megabytes).read_bytes())
        except ValueError as error:
            raise InputError(f"not valid JSON ({error})") from error


def write_yaml(settings: BaseModel, path: Path, mode: int = 0o666) -> None:
    plain = settings.model_dump(mode="json", exclude_none=True)
    text = yaml.dump(
        plain, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    with whole_file(path, mode) as file:
        file.write_text(text, encoding="utf-8")
