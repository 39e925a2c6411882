import shutil

import pytest

from tests.docs.pages import Reader


@pytest.fixture(scope="module")
def reader(demo, tmp_path_factory):
    """Beside a copy of the demo, so that the examples which make it find it done."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copytree(demo.config.paths.intermediate.parent, folder / "wiki-attention-demo")
    return Reader(folder)
