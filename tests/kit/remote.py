import shutil
from dataclasses import dataclass

import pytest

from tests.kit import tree_bytes
from tests.kit.dumps import END, QUICK, START, fill
from tests.kit.server import DumpServer
from tests.kit.source import SourceFolder


def data_bytes(source):
    """All that a run leaves, and so any stray file too."""
    return tree_bytes(source.home / "data", skip=())


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    source = SourceFolder(tmp_path_factory.mktemp("template"))
    source.wiki = fill(source)
    source.project(START, END).run()
    return source


@dataclass
class Remote:
    """A copy of the template's source, behind a server."""

    source: SourceFolder
    server: DumpServer
    clean: dict  # What a run from the folder leaves.

    @property
    def data(self):
        return self.source.home / "data"

    def project(self, start=START, end=END, **settings):
        return self.source.project(start, end, **{"source": self.server.url, "retry": QUICK, **settings})

    def file(self, name):
        return next(self.source.root.rglob(name))

    def stored(self):
        return sorted(path.stem for path in self.data.glob("intermediate/views/*/user/*"))

    def assert_clean(self):
        left = data_bytes(self.source)
        assert left.keys() == self.clean.keys()
        assert [name for name in left if left[name] != self.clean[name]] == []

    def assert_rerun_fetches_only(self, *names):
        self.server.faults.clear()
        self.server.requests.clear()
        self.project().run()
        fetched = {each.path.rpartition("/")[2] for each in self.server.asked() if "Range" in each.headers}
        assert fetched == set(names)
        self.assert_clean()


@pytest.fixture
def remote(template, source):
    shutil.copytree(template.root, source.root)
    shutil.copy(template.home / "themes.yaml", source.home)
    remote = Remote(source, DumpServer(source.root), data_bytes(template))
    yield remote
    remote.server.stop()
