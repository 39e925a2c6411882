import pytest

from tests.kit.server import DumpServer
from tests.kit.source import Messages


@pytest.fixture
def messages():
    return Messages()


@pytest.fixture
def server(source, monkeypatch):
    monkeypatch.setenv("WIKI_ATTENTION_RETRY__WAIT", "0.01")
    server = DumpServer(source.root)
    yield server
    server.stop()
