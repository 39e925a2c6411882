import pytest

from tests.kit.source import row


@pytest.fixture
def otters(source, wiki):
    """January 2024, stored. Otter has 1,110 views a day: 1,000 as itself, 100 as Otters and 10 as otter.

    Alien: Romulus has 4 on each of the first two days.
    """
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"], "Culture": ["Films"]})

    def daily(views):
        return dict.fromkeys(range(1, 32), views)

    lines = [
        row("Alien:_Romulus", 20, {1: 3, 2: 3}),
        row("Alien:_Romulus", 20, {1: 1, 2: 1}, "mobile-web"),
        row("Otter", 10, daily(400)),
        row("Otter", 10, daily(600), "mobile-web"),
        row("Otters", 11, daily(100)),
        row("otter", None, daily(10), "mobile-app"),
    ]
    source.views("2024-01", lines)
    project = source.project()
    project.snapshot()
    project.ingest()
    return project
