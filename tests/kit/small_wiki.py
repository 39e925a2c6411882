import pytest

from tests.kit.source import Wiki, row


@pytest.fixture
def wiki():
    wiki = Wiki()
    wiki.category("Otters", "Animals")
    wiki.page("Otter", "Otters", id=10)
    wiki.redirect("Otters", "Otter", id=11)
    wiki.page("Alien:_Romulus", "Films", id=20)
    wiki.page("Main_Page", id=1)
    return wiki


@pytest.fixture
def small(source, wiki):
    """A source that is ready to run: January 2024, with 5 views of Otter on each day."""
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"], "Culture": ["Films"]})
    source.views("2024-01", [row("Otter", 10, dict.fromkeys(range(1, 32), 5))])
    return source
