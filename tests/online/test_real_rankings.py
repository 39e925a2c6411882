"""Real daily views of 892 popular articles give the same rankings from the store and from the web APIs."""

import random
from datetime import date

import pandas as pd
import pytest

from tests.kit.api_server import ApiWiki

FIRST, LAST = "2022-05-01", "2022-11-30"
LONG_AGO, REDIRECTS = date(2016, 1, 1), 8
ROYALS = ["Elizabeth II", "Charles III", "Diana, Princess of Wales", "Zzyzx qq"]
GROUPS = {"royals": ROYALS, "others": ["David Bowie", "Cleopatra"]}
QUESTIONS = [
    ("top", {"period": "2022-09"}),
    ("top", {"period": "2022-W37", "exclude_title": "Cleopatra"}),
    ("top", {"period": "2022-09", "titles": ROYALS}),
    ("trending", {"date": "2022-09-15"}),
    ("trending", {"date": "2022-09-25", "window": 7, "falling": True, "n": 10}),
    ("trending", {"date": "2022-09-15", "titles": ROYALS}),
    ("compare", {"period": "2022-08", "later": "2022-09", "movers": True}),
    ("compare", {"period": "2022-08", "later": "2022-09", "groups": GROUPS, "control": "others"}),
]


def served_mirror(views, ids, first, last, redirects):
    """Give the published counts as a wiki, with those page ids and the mirror's split by device.

    The `redirects` of each article are made up. One has up to a tenth of its views, and the others a single view.
    """
    served, rng = ApiWiki(), random.Random(0)
    views = views.assign(date=pd.to_datetime(views.date)).query("@first <= date <= @last")
    for title, rows in views.groupby("article"):
        served.page(title, id=int(ids[title]))
        aliases = [
            served.page(f"{title} (alias {at})", id=10**9 + len(served.pages), to=title).title
            for at in range(redirects)
        ]
        days, desktop, share = list(rows.date.dt.date), rows.views * 2 // 5, rng.random() ** 3 / 10 * bool(redirects)
        for access, counts in (("desktop", desktop), ("mobile-web", rows.views - desktop)):
            lent = (counts * share).astype(int)
            for name, own in zip([title, *aliases], (counts - lent, lent), strict=False):
                served.view(name, dict(zip(days, own.tolist(), strict=True)), access)
        for alias in aliases[1:]:
            served.view(alias, {LONG_AGO: 1})
    return served


@pytest.fixture(scope="module")
def served(mirror, real):
    views = pd.read_parquet(real / "views" / "popular_daily.parquet")
    return served_mirror(views, mirror.top(1000).set_index("title").page_id, FIRST, LAST, REDIRECTS)


@pytest.mark.parametrize(("command", "arguments"), QUESTIONS)
def test_store_and_api_agree(mirror, served, api, tmp_path, command, arguments):
    # Lists that hold a third of the articles leave much unseen, as the real ones do.
    api.wikis["en.wikipedia"], api.top_length = served, 300
    asked = getattr(api.project(tmp_path), command)(online=True, **arguments)
    stored = getattr(mirror, command)(**arguments)
    assert len(stored) > 1
    if command == "top":  # Online, minor redirects are not split by device.
        assert list(asked.desktop_share) == pytest.approx(list(stored.desktop_share), abs=1e-4, nan_ok=True)
    exact = (frame.drop(columns=["theme", "desktop_share"], errors="ignore") for frame in (asked, stored))
    pd.testing.assert_frame_equal(*exact, check_exact=True)
