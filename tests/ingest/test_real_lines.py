"""The whole pipeline on real pageview_complete lines, under a snapshot made of the older half of their ids."""

import re
from collections import Counter

import pytest

from tests.kit.reference import Reference, is_prefixed, normalise
from tests.kit.source import Wiki

ROW = rb"^%s ([^ ]*) (?:(\d+) |null )?(desktop|mobile-\w+) \d+ (\S+)$"


def parsed(text, project, is_monthly):
    rows = []
    for title, page_id, access, counts in re.findall(ROW % project.encode(), text, re.M):
        by_day = Counter()
        for letter, count in re.findall(rb"(\D)(\d+)", counts):
            by_day[letter[0] - 64 if is_monthly else 1] += int(count)
        title = title[1:-1].replace(b'\\"', b'"') if re.fullmatch(rb'".*\\".*"', title) else title
        rows.append((title.decode(errors="replace"), int(page_id or 0) or None, access.decode(), by_day))
    return rows


def older_half(rows):
    titles = {page_id: normalise(title) for title, page_id, *_ in reversed(rows) if page_id and title != "-"}
    wiki = Wiki()
    wiki.category("All", id=1)
    for page_id in sorted(titles)[: len(titles) // 2]:
        if not is_prefixed(titles[page_id]) and (0, titles[page_id]) not in wiki.ids:
            wiki.page(titles[page_id], "All", id=page_id)
    return wiki


@pytest.mark.parametrize(
    ("name", "project", "period"),
    [
        ("lsdew4/cleansample.txt", "af.wikipedia", "2024-01-01"),
        ("lsdew4/sample.txt", "en.wikipedia", "2024-01-01"),
        ("monthly_popularpages/ar_wikipedia_sample.txt", "ar.wikipedia", "2024-01"),
    ],
)
def test_the_ledger_and_the_ranking_equal_the_reference(source, real, name, project, period):
    text = (real / "pageview_complete" / name).read_bytes()
    rows = parsed(text, project, len(period) == 7)
    wiki = older_half(rows)
    source.dumps(wiki, name=f"{project[:2]}wiki")
    source.themes({"All": ["All"]})
    source.views(period, text.split(b"\n"))
    opened = source.project(project=project)
    opened.run()

    resolved = Reference(wiki, {"All": ["All"]}).resolved(rows)
    ledger = opened.sql("FROM ledger").drop(columns="date").sum()
    assert ledger["total"] == sum(views for *_, views in resolved)
    for bucket in ("not_article", "unresolved"):
        assert ledger[bucket] == sum(views for outcome, _, views in resolved if outcome == bucket)
    by_id = Counter()
    for outcome, _, views in resolved:
        by_id[outcome] += views * isinstance(outcome, int)
    assert dict(opened.top(n=5000)[["page_id", "views"]].to_numpy()) == +by_id
