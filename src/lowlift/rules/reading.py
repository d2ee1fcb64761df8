"""Reading a rules file, and refusing one that is damaged, mistyped or from a later release."""

import json
import math
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any, Union

import msgspec

from lowlift.constraints import CONSTRAINTS
from lowlift.domains import DOMAINS
from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.outputs import PathName
from lowlift.rules.lines import Lines
from lowlift.rules.migration import Origins, migrated
from lowlift.rules.mistakes import explain
from lowlift.rules.model import RuleSet
from lowlift.rules.schema import FORMAT, VERSION, Document, as_rules, is_toml
from lowlift.steps import FIXES, STEPS
from lowlift.steps.stored import written_out


def read_rules(path: PathName) -> RuleSet:
    origin = Origin(Path(path))
    content = origin.read()
    try:
        text = content.decode(json.detect_encoding(content))
        document = _parsed(text, is_toml(path))
    except (ValueError, RecursionError) as error:
        raise LowliftError(f"{origin.name} is damaged, or is no rules file: {error}") from None
    if not isinstance(document, dict) or not document or document.get("format", FORMAT) != FORMAT:
        raise LowliftError(f"{origin.name} is no rules file; a scan makes one with `save_rules`")
    if (version := document.get("version", VERSION)) not in range(1, VERSION + 1):
        is_newer = isinstance(version, int) and version > VERSION
        advice = "upgrade Lowlift" if is_newer else "the file is damaged"
        versions = f"format version {version}, and this release reads up to {VERSION}"
        raise LowliftError(f"{origin.name} has {versions}; {advice}")
    schema = Document[Union[*FIXES], Union[*FIXES, *STEPS], Union[*CONSTRAINTS], Union[*DOMAINS]]  # type: ignore[valid-type]
    try:
        document, origins = migrated(document) if version != VERSION else _in_full(document)
        rules = as_rules(msgspec.convert(document, schema))
    except msgspec.ValidationError as error:
        mistake = explain(str(error), document, origins, Lines.of(text, is_toml(path)))
        raise LowliftError(f"{origin.name} has a mistake{mistake}") from None
    except LowliftError as error:
        raise LowliftError(f"{origin.name} has a mistake: {error}") from None
    if version != VERSION:  # It cannot tell which of its constraints a person wrote.
        rules = rules.as_learned()
    if not rules.steps:
        return rules
    lines = Lines.of(text, is_toml(path))
    places = {
        step: f"{origin.name}, line {lines.find(*origins['steps', at])}"
        for at, step in reversed(list(enumerate(rules.steps)))
    }
    return replace(rules, _places=frozendict(places))


def _parsed(text: str, is_toml: bool) -> Any:
    if is_toml:
        return msgspec.to_builtins(tomllib.loads(text, parse_float=_finite))  # Dates become text.
    # Unlike msgspec's parser, this one can refuse a repeated name.
    return json.loads(
        text, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entry := dict(pairs)) < len(pairs):
        raise ValueError(f"a name is given twice among {', '.join(map(repr, entry))}")
    return entry


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is no number")
    return number


def _in_full(document: dict[str, Any]) -> tuple[dict[str, Any], Origins]:
    """Write out the steps that a person has abbreviated."""
    if not isinstance(given := document.get("steps"), list):
        return document, {}
    steps = [(at, step) for at, entry in enumerate(given) for step in written_out(entry)]
    origins: Origins = {("steps", new): ("steps", old) for new, (old, _) in enumerate(steps)}
    return document | {"steps": [step for _, step in steps]}, origins
