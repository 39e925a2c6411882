"""Titles and descriptions stay text in Markdown, HTML and wikitext, as real parsers read them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.dashboard.browser import chromium
from tests.kit.digests import from_html, from_markdown, from_wikitext
from wiki_attention.publish.digest import document as doc
from wiki_attention.publish.digest.html import html
from wiki_attention.publish.digest.markdown import markdown
from wiki_attention.publish.digest.wikitext import wikitext

HEBREW = "ישראל (מדינה)"
TITLES = ["*NSYNC (band) & `friends`", "''Heroes''", "Wham!", "/dev/null", "Category:Cats", "~~~~", "AT&amp;T", HEBREW]
DESCRIPTIONS = [
    *("<script>alert(1)</script>", "a | b || c !! d", "{{Delete}} [[Category:X]] -{x}-", "__NOTOC__ '''bold'''"),
    *("https://example.org www.example.org mailto:a@example.org", "![x](y) \\ $x$ ~~y~~ :smile:", "= x =", "'", HEBREW),
]
PIECES = [*"\\`*_[]<>|~&#$@^{}':;!=-/().a1 ", "&lt;", "<b>", "<!--", "http://a.b", "''", "א"]
FORMATS = {
    "markdown": (markdown, from_markdown),
    "html": (html, from_html),
    "wikitext": (wikitext, from_wikitext),
}


def document(title, description):
    article, about = doc.Article(title.replace(" ", "_"), "en.wikipedia"), doc.Quoted(description)
    columns = [doc.Column("Rank", [["1"]], True), doc.Column("Article", [[article]]), doc.Column("About", [[about]])]
    item = [doc.Strong(article), " (", about, "). 5 to ", article, ", 4 to ", doc.Title(title), "."]
    return doc.Document("Top", [doc.Table(columns, ["#0072b229"]), doc.Heading("Stories"), doc.Items([item], True)])


def assert_stays_text(form, title, description):
    write, read = FORMATS[form]
    found, plain = read(write(document(title, description))), read(write(document("Otter", "Mammal")))
    item = f"{title} ({description}). 5 to {title}, 4 to {title}."
    expected = ["Top", "Rank", "Article", "About", "1", title, description, "Stories", item]
    assert list(filter(None, found.texts)) == expected
    assert found.articles == [title] * 3
    assert found.tags - {"bdi", "HTMLEntity"} == plain.tags


@pytest.mark.parametrize("form", FORMATS)
def test_awkward_titles_and_descriptions_stay_text(form):
    for title, description in zip([*TITLES, "Otter"], DESCRIPTIONS, strict=True):
        assert_stays_text(form, title, description)


@pytest.mark.parametrize("form", FORMATS)
@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(lambda pieces: " ".join("".join(pieces).split())))
def test_any_mix_of_marks_stays_text(form, text):
    assert_stays_text(form, " ".join(f"A{text}".replace("_", " ").split()), text or "A")


def test_line_breaks_and_overrides_of_direction_are_dropped():
    assert doc.Quoted("one\n\n# two\u2069\u202e\x00 می\u200cشود").text == "one # two می\u200cشود"


def test_right_to_left_text_is_isolated_and_no_other():
    for write, start, end in ((markdown, "\u2068", "\u2069"), (html, "<bdi>", "</bdi>"), (wikitext, "<bdi>", "</bdi>")):
        assert f"4 to {start}{HEBREW}{end}." in write(document(HEBREW, "Country"))
        assert start not in write(document("Otter", "Mammal"))


def test_what_only_mediawiki_would_act_on_is_escaped():
    text = wikitext(document("Category:Cats", "~~~~ __NOTOC__ ISBN 0123456789, RFC 1"))
    assert "[[:Category" in text and not any(mark in text for mark in ("~~", "__", "ISBN 0", "RFC 1"))
    assert "[[:/dev/null]]" in wikitext(document("/dev/null", "A file"))
    assert "[[Dungeons & Dragons]]" in wikitext(document("Dungeons & Dragons", "A game"))


@pytest.mark.slow
def test_a_browser_keeps_the_order_of_hebrew_titles_and_fits_a_phone():
    pair = doc.Paragraph([doc.Article(HEBREW, "he.wikipedia"), ", 4,000 to ", doc.Article("חיפה", "he.wikipedia")])
    blocks = [*document("W" * 80, DESCRIPTIONS[0]).blocks, pair]
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 640})
        page.set_content(html(doc.Document("Top", blocks)))
        assert page.locator("td").all_inner_texts() == ["1", "W" * 80, DESCRIPTIONS[0]]
        assert page.evaluate("[document.documentElement.scrollWidth, document.scripts.length]") == [360, 0]
        assert page.locator("p a").first.bounding_box()["x"] == page.locator("p").bounding_box()["x"]
