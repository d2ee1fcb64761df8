"""The pages' templates, styles and scripts."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lowlift.phrases import counted, roughly, shown

ASSETS = Path(__file__).parent / "assets"


def render(template: str, /, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, roughly=roughly, shown=shown, number="{:,}".format)
    return environment.get_template(template).render(values)
