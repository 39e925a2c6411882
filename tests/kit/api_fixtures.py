from datetime import date, timedelta

import pytest

from tests.kit.api_server import ApiServer
from wiki_attention.sources import api_pace


def daily(first, last, views):
    """The same views on each day of a range."""
    first, last = date.fromisoformat(str(first)), date.fromisoformat(str(last))
    return {first + timedelta(offset): views for offset in range((last - first).days + 1)}


@pytest.fixture
def api(monkeypatch, tmp_path):
    """A server without wikis. A minute of the rate limit passes in a moment."""
    monkeypatch.setattr(api_pace, "MINUTE", 0.05)
    monkeypatch.setattr(api_pace, "lock_folder", lambda: tmp_path)
    server = ApiServer()
    yield server
    server.stop()


@pytest.fixture
def enwiki(api):
    """English Wikipedia in the first quarter of 2024: Otter has 100 views a day, and its redirect Lutra 10."""
    enwiki = api.wikis["en.wikipedia"]
    for title, views, target in (("Main Page", 9890, None), ("Otter", 100, None), ("Lutra", 10, "Otter")):
        enwiki.page(title, to=target)
        enwiki.view(title, daily("2024-01-01", "2024-03-31", views))
    return enwiki


@pytest.fixture
def online(api, enwiki, tmp_path):
    """A project in an empty folder that asks the server."""
    return api.project(tmp_path / "data")
