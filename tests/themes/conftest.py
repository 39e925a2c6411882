import pytest

from tests.kit.source import Wiki, row


@pytest.fixture
def themed(source):
    """Make a project from a wiki, the views of its pages on one day, and a theme file."""

    def make(wiki, themes, views=None, **rules):
        source.dumps(wiki)
        source.themes(themes, **rules)
        lines = [row(title, wiki.ids[0, title], {1: count}) for title, count in sorted((views or {}).items())]
        project = source.project(end="2024-01-01")
        project.snapshot()
        if lines:
            source.views("2024-01", lines)
            project.ingest()
        return project

    return make


@pytest.fixture
def wiki():
    """Arts and Science, which tie for Acoustics, and people."""
    wiki = Wiki()
    wiki.category("Jazz", "Music")
    wiki.category("Bebop", "Jazz")
    wiki.category("Acoustics", "Music", "Physics")
    wiki.category("Optics", "Physics")
    wiki.category("1920_births", "Physics")
    wiki.category("Tracking", "Music", hiddencat="")
    wiki.page("Parker", "Bebop", "1920_births", "Tracking")
    wiki.page("Echo", "Acoustics")
    wiki.page("Lens", "Optics")
    wiki.page("Einstein", "Physics", "Optics", "Bebop")
    wiki.page("Nobody", "1920_births", "Living_people")
    wiki.page("Person", "People")
    wiki.page("Thing", "Tracking", "Unfiled")
    wiki.page("Bare")
    wiki.redirect("Bird", "Parker", "Optics")
    return wiki
