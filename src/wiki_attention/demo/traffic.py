"""The demo's attention as the dumps record it: split by title, page id and access method."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from wiki_attention.demo.attention import Curve, Days, days_since, expected_views
from wiki_attention.demo.script import Story
from wiki_attention.demo.tables import underscored
from wiki_attention.demo.wiki import DISAMBIGUATION_PAGE, MAIN_PAGE, Wiki
from wiki_attention.demo.writers.pageviews import ACCESS_METHODS, RowKey
from wiki_attention.demo.writers.server import PROJECT

_NEIGHBOURS = ("de.wikipedia", "en.wikibooks", "en.wikiquote", "fr.wikipedia")
_REDIRECT_SHARE = 0.06
# Only well-read pages get a row for the apps, which keeps the files small.
_APP_THRESHOLD = 5000


def view_counts(wiki: Wiki, story: Story, days: Days) -> tuple[list[RowKey], NDArray[np.int64]]:
    """Return the rows of the view files, and their counts by row and day."""
    rng = np.random.default_rng(2019)
    ids = wiki.page_ids()
    views = expected_views(wiki, story, days, rng)
    rows = _wiki_rows(_by_title(wiki, story, days, views) | _other_pages(ids, len(days), rng), days, rng)
    bot, elapsed = story.bot, days_since(story.bot.start, days)
    bot_row = RowKey(PROJECT, underscored(bot.title), ids[bot.title], "desktop")
    rows[bot_row] += bot.views * ((elapsed >= 0) & (elapsed < bot.days))
    # The same titles and ids on other wikis: a reader that strays out of its own counts too much.
    for project in _NEIGHBOURS:
        for title in list(views)[::50]:
            rows[RowKey(project, underscored(title), ids[title], "desktop")] = views[title] / 10
    rows |= _wiki_rows(_new_pages(story, ids, days, rng), days, rng, app_threshold=0)
    for title, article in story.stray_ids.items():
        rows[RowKey(PROJECT, title, ids[article], "desktop")] = rng.poisson(1, len(days)).astype(np.float64)
    counts = np.rint(np.array(list(rows.values()))).astype(np.int64)
    counts[:, np.isin(days, np.array(story.absent_days, dtype=days.dtype))] = 0
    return list(rows), counts


_Requests = dict[tuple[str, int | None], Curve]


def _by_title(wiki: Wiki, story: Story, days: Days, views: dict[str, Curve]) -> _Requests:
    """Split each article's views over the titles that readers asked for, which all carry its id."""
    ids = wiki.page_ids()
    shares = {title: np.full(len(days), _REDIRECT_SHARE) for title in story.redirects}
    for event in story.events:
        elapsed = days_since(event.date, days)
        # Each earlier title is the article's name for one day, then a redirect.
        for day, title in enumerate(event.earlier_titles):
            renamed = np.where(elapsed > day, _REDIRECT_SHARE, 0)
            shares[title] = np.where(elapsed == day, 1 - day * _REDIRECT_SHARE, renamed)
    requests: _Requests = {(title, ids[title]): curve.copy() for title, curve in views.items()}
    for title, target in wiki.redirects.items():
        requests[title, ids[target]] = shares[title] * views[target]
        requests[target, ids[target]] -= requests[title, ids[target]]
    return requests


def _other_pages(ids: dict[str, int], length: int, rng: np.random.Generator) -> _Requests:
    levels = {
        MAIN_PAGE: 320_000,
        "Special:Search": 70_000,
        "Special:Random": 9000,
        "-": 25_000,
        DISAMBIGUATION_PAGE: 2500,
        "Category:Migratory birds": 150,
        "A page since deleted": 1200,
    }
    return {(title, ids.get(title)): level * rng.lognormal(0, 0.05, length) for title, level in levels.items()}


def _new_pages(story: Story, ids: dict[str, int], days: Days, rng: np.random.Generator) -> _Requests:
    """Give each new article views from its first day. Until then, its title was that of the one moved aside."""
    requests: _Requests = {}
    for page in story.new_pages:
        exists = days_since(page.date, days) >= 0
        requests[page.title, ids[page.title]] = page.views * exists * rng.lognormal(0, 0.1, len(days))
        if page.moved_aside:
            older = page.views / 2 * rng.lognormal(0, 0.1, len(days))
            requests[page.title, ids[page.moved_aside]] = older * ~exists
            requests[page.moved_aside, ids[page.moved_aside]] = older * exists
    return requests


def _wiki_rows(
    requests: _Requests, days: Days, rng: np.random.Generator, app_threshold: int = _APP_THRESHOLD
) -> dict[RowKey, Curve]:
    """Split requests by access method."""
    rows: dict[RowKey, Curve] = defaultdict(lambda: np.zeros(len(days)))
    desktop, web, app = ACCESS_METHODS
    office_days = np.where(np.is_busday(days), 1, 0.8)
    for (title, page_id), views in requests.items():
        name = underscored(title)
        on_desktop = views * office_days * rng.uniform(0.3, 0.5)
        in_apps = views * (0.03 if views.mean() > app_threshold else 0)
        rows[RowKey(PROJECT, name, page_id, desktop)] += on_desktop
        rows[RowKey(PROJECT, name, page_id, web)] += views - on_desktop - in_apps
        if in_apps.any():
            # In these years the apps sent no page id.
            rows[RowKey(PROJECT, name, None, app)] += in_apps
    return rows
