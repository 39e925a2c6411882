import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.kit.source import SourceFolder
from wiki_attention import Project

pytest_plugins = ["tests.kit.answer_fixtures", "tests.kit.api_fixtures", "tests.kit.remote", "tests.kit.small_wiki"]

# No deadline: a kernel's first call compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real():
    """A folder of real Wikimedia files, which are not part of this repository."""
    folder = Path(os.environ.get("REAL_DATA", Path(__file__).parents[2] / "shared" / "real"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("REAL_DATA") else pytest.skip)(f"no real data at {folder}")
    return folder


@pytest.fixture(scope="session")
def mirror(real, tmp_path_factory):
    """The real mirror, after a run. Tests must not change it."""
    project = Project(real / "mirror" / "config.yaml", tmp_path_factory.mktemp("mirror"))
    project.run()
    return project


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo, after its run. Tests must not change it."""
    return Project.demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def source(tmp_path):
    return SourceFolder(tmp_path)
