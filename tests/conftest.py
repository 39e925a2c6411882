import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.kit.source import SourceFolder
from wiki_attention import Project

pytest_plugins = ["tests.kit.answer_fixtures", "tests.kit.api_fixtures", "tests.kit.remote", "tests.kit.small_wiki"]

# No deadline: a kernel's first call compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"browser", "mirror"}.intersection(item.fixturenames) and not item.get_closest_marker("quick"):
            item.add_marker("slow")
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(scope="session")
def built_once(pytestconfig, tmp_path_factory):
    """Fill a named folder with `build(folder)` once for all workers, and give this worker its own copy."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if hasattr(pytestconfig, "workerinput") else own

    def copy(name, build):
        original = shared / f"original-{name}"
        with FileLock(shared / f"{name}.lock"):
            if not original.exists():
                draft = tmp_path_factory.mktemp(name)
                build(draft)
                shutil.copytree(draft, original)
                return draft
        return shutil.copytree(original, tmp_path_factory.mktemp(name), dirs_exist_ok=True)

    return copy


@pytest.fixture(scope="session")
def real():
    """A folder of real Wikimedia files, which are not part of this repository."""
    folder = Path(os.environ.get("REAL_DATA", Path(__file__).parents[2] / "shared" / "real"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("REAL_DATA") else pytest.skip)(f"no real data at {folder}")
    return folder


@pytest.fixture(scope="session")
def mirror(real, built_once):
    """The real mirror, after a run. Tests must not change it."""
    config = real / "mirror" / "config.yaml"
    return Project(config, built_once("mirror", lambda folder: Project(config, folder).run()))


@pytest.fixture(scope="session")
def demo(built_once):
    """The demo, after its run. Tests must not change it."""
    return Project.demo(built_once("demo", Project.demo))


@pytest.fixture
def source(tmp_path):
    return SourceFolder(tmp_path)
