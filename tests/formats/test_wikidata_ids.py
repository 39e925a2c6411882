"""Pages that are named by their Wikidata ids."""

import pyarrow as pa
import pytest

from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.formats.pasted import Pasted, parse_page
from wiki_attention.formats.title_lists import read_title_list


def pages_of(source):
    return [parse_page(text, "en.wikipedia") for text, _, _ in read_title_list(source, Reporter(), dated=False)]


@pytest.mark.parametrize(
    "url",
    [
        "https://www.wikidata.org/wiki/Q42",
        "http://www.wikidata.org/entity/Q42",
        "<http://www.wikidata.org/entity/Q42>",
        "m.wikidata.org/wiki/Q42#sitelinks-wikipedia",
        "https://www.wikidata.org/wiki/Special:EntityPage/Q42",
    ],
)
def test_a_wikidata_url_names_an_item(url):
    assert parse_page(url, "en.wikipedia") == Pasted("Wikidata:Q42", item=42)


def test_a_bare_id_stays_a_title():
    assert parse_page("Q42", "en.wikipedia") == Pasted("Q42")
    assert pages_of(pa.table({"title": ["Q42"]})) == [Pasted("Q42")]


@pytest.mark.parametrize(
    "text",
    [
        "QID\nQ42\nq5\n",
        "item,itemLabel\nhttp://www.wikidata.org/entity/Q42,Douglas Adams\nwd:Q5,human\n",
        "name,wikidata\nDouglas Adams,Q42\nhuman,Q5\n",
    ],
)
def test_a_column_of_ids_names_items(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, "utf-8")
    assert [page.item for page in pages_of(tmp_path / "list.csv")] == [42, 5]


def test_titles_come_before_ids():
    assert pages_of(pa.table({"wikidata": ["Q42"], "title": ["Heron"]})) == [Pasted("Heron")]
    assert pages_of(pa.table({"item": ["first"], "name": ["Heron"]})) == [Pasted("Heron")]


def test_a_cell_that_is_no_id_is_refused(tmp_path):
    (tmp_path / "list.csv").write_text("item\nQ42\nHeron\n", "utf-8")
    with pytest.raises(UsageError, match=r"list\.csv, line 3: 'Heron' is no Wikidata id"):
        pages_of(tmp_path / "list.csv")
