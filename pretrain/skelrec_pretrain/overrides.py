"""Change settings by name, from `--set KEY=VALUE` text, JSON or Python values."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin, get_type_hints

from skelrec.errors import UsageError
from skelrec_pretrain.config import Schedule

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPECTED = {int: "a whole number", float: "a number", bool: "true or false"}


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """Split `KEY=VALUE` texts into a mapping."""
    parsed = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}")
        parsed[key.strip()] = value
    return parsed


def overridden[Settings: Schedule](settings: Settings, changes: Mapping[str, object]) -> Settings:
    """Return `settings` with `changes` applied, each converted to its setting's type."""
    kinds = get_type_hints(type(settings))
    converted = {}
    for key, value in changes.items():
        if key not in kinds:
            nearest = get_close_matches(key.lower(), kinds, n=1, cutoff=0)[0]
            raise UsageError(f"there is no setting {key!r}; the nearest is {nearest!r}")
        converted[key] = _converted(key, value, kinds[key])
    return replace(settings, **converted)


def one_of(what: str, value: object, choices: Iterable[str]) -> Any:
    """Return `value` in lower case if it is among `choices`, and refuse it otherwise."""
    text, allowed = str(value).strip().lower(), list(choices)
    if text not in allowed:
        raise UsageError(f"{what} must be one of {', '.join(allowed)}, not {value!r}")
    return text


def _converted(key: str, value: object, kind: Any) -> Any:
    if get_origin(kind) is tuple:
        items = (
            value
            if isinstance(value, list | tuple)
            else str(value).strip("[]() ").replace(",", " ").split()
        )
        return tuple(_converted(key, item, get_args(kind)[0]) for item in items)
    if get_origin(kind) is Literal:
        return one_of(key, value, get_args(kind))
    text = str(value).strip().lower()
    try:
        return _TRUTH[text] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise UsageError(f"{key} must be {_EXPECTED[kind]}, not {value!r}") from None
