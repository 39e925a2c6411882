import inspect
import json
import re

import pytest

from tests.docs.pages import GUIDE, REFERENCE, Reader, text_of
from wiki_attention import Project, older_tools

PAGE = text_of(REFERENCE / "python.md")


@pytest.fixture
def reader(demo, tmp_path):
    return Reader.beside(demo, tmp_path)


def test_the_examples_run(reader):
    reader.follow(PAGE)
    names = reader.names
    assert [len(names[name]) for name in ("swallow", "year", "groups", "fading")] == [12, 10, 8, 1]
    assert str(names["swallow"][2:4]) in PAGE
    assert names["days"] == 4 * 365 + 1 - 3
    assert names["message"].startswith("'sport' is not one of the themes: ")
    assert (reader.folder / names["exports"] / "ledger.csv").is_file()
    assert "United_States" in text_of(reader.folder / "lists" / "redirects.txt")


def test_every_method_is_listed_with_its_first_arguments():
    table = PAGE.split("## Methods")[1].split("\n## ")[0]
    listed = dict(re.findall(r"`(\w+)\(([\w, ]*)\)`", table))
    assert set(listed) == {name for name in dir(Project) if not name.startswith("_")}
    for name, arguments in listed.items():
        real = [each for each in inspect.signature(getattr(Project, name)).parameters if each != "self"]
        assert ", ".join(real).startswith(arguments), name
    assert [name for name in older_tools.__all__ if f"`{name}`" not in PAGE] == []


def test_the_notebook_runs_and_stores_no_output(reader):
    cells = [cell for cell in json.loads(text_of(GUIDE / "example.ipynb"))["cells"] if cell["cell_type"] == "code"]
    for cell in cells:
        assert cell["outputs"] == [] and cell["execution_count"] is None
        reader.execute("".join(cell["source"]))
    names = reader.names
    assert names["first"]["title"] == names["pages"]["title"][0] == "Lilliput–Blefuscu_War"
    assert names["curve"].set_index("period")["views"].idxmax() == 0
