import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.reference import normalise
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import title_keys
from wiki_attention.formats.titles import canonical_titles, clean_titles, few_title_keys


@pytest.mark.parametrize(
    ("given_as", "expected"),
    [
        ("Ren%C3%a9_Konen", "René_Konen"),
        ("Ren%E9", "René"),
        ("Rene\u0301", "René"),
        ("%u00e9t%uD83E%uDDA5", "Ét🦥"),
        ("%uD83E", "%uD83E"),
        ("Women%27s chess", "Women's_chess"),
        ("_ blue\u00a0 whale\u200e_#Diet", "Blue_whale"),
        ("C++", "C++"),
        ("100%", "100%"),
        ("%2541", "%41"),
        ("_=1+1", "=1+1"),
        ("ß", "ß"),
        ("საქართველო", "საქართველო"),
    ],
)
def test_spellings(given_as, expected):
    assert canonical_titles(clean_titles([given_as])).to_pylist() == [expected]


@given(
    st.lists(st.sampled_from(["%", "%C3", "%a9", "%E2%82", "%AC", "%F0%9F", "%ED%A1%81", "é", "e", "_", " ", "#", "4"]))
)
def test_cleaning_equals_the_standard_library_s(parts):
    title = "x" + "".join(parts) + "x"
    assert canonical_titles(clean_titles([title])).to_pylist() == [normalise(title)]


@given(st.lists(st.text()))
def test_keys_are_the_same_compiled_or_not(titles):
    column = pa.array(titles, pa.string())
    assert title_keys(column).tolist() == few_title_keys(column).tolist()


def test_prefixes():
    titles = ["Special:Search", "user_talk:A", "Talk:H:IPA", "Alien:_Romulus", "Special", "Category_:A"]
    assert Namespaces().prefixed(pa.array(titles)).tolist() == [True, True, True, False, False, True]
