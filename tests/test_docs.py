import re
from pathlib import Path

import pytest

from lowlift import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


@pytest.mark.parametrize("name", [command.__name__ for command in cli.COMMANDS])
def test_every_command_and_option_is_documented(name, command):
    assert f"lowlift {name}" in MANUAL
    options = set(re.findall(r"--[a-z][a-z-]+", command(name, "--help").out)) - {"--output"}
    assert {option for option in options if option not in MANUAL} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\(([\w./-]+)#?([\w-]*)\)", page.read_text(encoding="utf-8")
    ):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"), re.M
            )
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]
