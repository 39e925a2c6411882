import re
import shlex
from urllib.parse import unquote

import click
import pytest

from tests.docs.command_reference import PAGE, reference
from tests.docs.pages import DOCS, FENCED, ROOT, text_of
from tests.kit import cli as run
from wiki_attention.cli import cli

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Why `top`?\n[a](#why-top) [`b`](page.md#gone) ![c](gone.png) [d](https://example.org)\n")
    assert broken_links(page) == ["page.md#gone", "gone.png"]


def parse(command, arguments):
    """Check the names of a command and its options, without running it."""
    context = click.Context(command)
    if isinstance(command, click.Group):
        _, inner, rest = command.resolve_command(context, arguments)
        parse(inner, rest)
    else:
        assert command.make_parser(context).parse_args(arguments)[1] == [], "too many arguments"


def test_every_example_names_a_command_and_its_options():
    blocks = [body.replace(" && ", "\n") for page in PAGES for _, body in FENCED.findall(text_of(page))]
    lines = re.findall(r"^(?:\$ )?(?:wiki-attention|python start.py(?! test)) (.+)", "".join(blocks), re.M)
    assert len(lines) > 50
    for line in lines:
        parse(cli, shlex.split(line, comments=True))
    with pytest.raises(click.NoSuchOption):
        parse(cli, ["pagecounts", "sum", "--chart", "a.png"])


def test_the_pages_that_the_code_names_exist():
    files = [path for folder in ("src", "bench") for path in (ROOT / folder).rglob("*.py")]
    named = {name for path in files for name in re.findall(r"\bdocs/[\w/-]+\.md", text_of(path))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
