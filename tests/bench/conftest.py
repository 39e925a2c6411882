import shutil
from datetime import date

import pytest

from bench.corpus.generate import Recipe, generate


@pytest.fixture(scope="package")
def corpus(tmp_path_factory):
    if not shutil.which("lbzip2"):
        pytest.skip("the corpus generator needs lbzip2")
    folder = tmp_path_factory.mktemp("corpus")
    months = [date(2024, 1, 1)]
    generate(folder, Recipe(1 / 2000, months, idless_month=date(2012, 6, 1), daily=True, neighbours=False))
    return folder
