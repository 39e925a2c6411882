import re
from urllib.parse import unquote

import pytest

from tests.docs.command_reference import PAGE, reference
from tests.docs.pages import DOCS, FENCED, ROOT, text_of
from tests.kit import cli as run
from wiki_attention.cli import cli


def test_the_command_reference_is_in_step_with_the_help():
    assert text_of(PAGE) == reference(), "regenerate it with: python -m tests.docs.command_reference"


def test_the_help_lists_each_command_once():
    listed = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.M)
    assert sorted(listed) == cli.list_commands(None), "give each command a section in cli/sections.py"


def anchors(page):
    """As GitHub makes them of the headings."""
    found = set()
    for heading in re.findall(r"^#+ (.+)", FENCED.sub("", text_of(page)), re.M):
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        found.add(next(name for name in (slug, *(f"{slug}-{n}" for n in range(1, 99))) if name not in found))
    return found


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", text_of(page)))
    broken = []
    for link in re.findall(r'(?:\]\(|\b(?:src|srcset|href)=")(?!\w+:)([^)"\s]+)', prose):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda page: page.name)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Why `top`?\n[a](#why-top) [`b`](page.md#gone) ![c](gone.png) [d](https://example.org)\n")
    assert broken_links(page) == ["page.md#gone", "gone.png"]
