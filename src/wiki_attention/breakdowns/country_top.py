"""A country's most read articles, from the daily lists of the pageviews API."""

import re
from collections import Counter

import pyarrow as pa

from wiki_attention.base.dates import DateLike, describe_days, describe_many_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted
from wiki_attention.breakdowns.breakdown import UnavailableError
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.days import describe_span, range_days, require_days
from wiki_attention.counts.wiki import Wiki
from wiki_attention.online.top_lists import listed_articles
from wiki_attention.online.wiki import OnlineWiki
from wiki_attention.sources.api_pageviews import ALL_ACCESS, FIRST_COUNTRY_DAY, TOP_LENGTH

_SCHEMA = pa.schema(
    {"rank": pa.int64(), "title": pa.string(), "views": pa.int64(), "days": pa.int64(), "page_id": pa.int64()}
)
_CAVEAT = (
    f"Views are sums of Wikimedia's daily lists of a country's {TOP_LENGTH:,} most read titles on all wikis. A title "
    "is listed only on a day on which it had over 1,000 readers there, and its count is rounded up to the next 100. "
    "So an article lacks its other days and its small redirects; `days` counts those on which it was listed. "
    "Likely bots are not flagged."
)
_ABSENT = (
    f"The lists begin on {FIRST_COUNTRY_DAY}. Wikimedia has none for the countries that it protects, such as CN, IR, "
    "RU and TR, nor where no title had over 1,000 readers. Codes are those of ISO 3166, in which the UK is GB."
)


def country_top(wiki: Wiki, country: str, start: DateLike | None, end: DateLike | None, count: int) -> Answer:
    """Rank one wiki's articles by their views in a country's lists, with their listed redirects folded in."""
    if not re.fullmatch(r"[A-Z]{2}", code := str(country).strip().upper()):
        raise UsageError(f"{country!r} is not a country's code of two letters, such as GB")
    if not isinstance(wiki, OnlineWiki):
        raise UsageError(
            "a country's ranking comes from Wikimedia's web APIs: add --online, or `online=True` in Python"
        )
    if list(wiki.views.agents) != ["user"]:
        raise UnavailableError("a country's lists count the agent `user` only, and the config names others")
    days, methods = range_days(wiki, start, end), wiki.views.access or (ALL_ACCESS,)
    used = require_days(wiki, days, partial=True)
    wanted = [(method, day) for day in used if day >= FIRST_COUNTRY_DAY for method in methods]
    lists = dict(zip(wanted, wiki.finder.replies.top_lists(wanted, code), strict=True))
    if not (listed_days := sorted({day for (_, day), listed in lists.items() if listed})):
        raise UnavailableError(f"the API has no list of {code} for {describe_days(days)}. {_ABSENT}")
    views, seen = Counter[str](), dict[str, set[object]]()
    for (_, day), listed in lists.items():
        for name, own in (listed or {}).items():
            project, _, title = name.partition(" ")
            if project == wiki.project:
                views[title] += own
                seen.setdefault(title, set()).add(day)
    rows = [
        (rank, title, sum(views[each] for each in titles), len(set().union(*map(seen.__getitem__, titles))), page_id)
        for rank, (title, page_id, titles) in enumerate(listed_articles(wiki.finder, views, used, count)[:count], 1)
    ]
    caveats = [_CAVEAT]
    if lacking := sorted(set(used).difference(listed_days)):
        caveats.append(f"There is no list of {code} for {describe_many_days(lacking)}.")
    if len(rows) < count:
        caveats.append(f"The lists hold only {counted(len(rows), 'article')} of {wiki.project}.")
    table = pa.Table.from_pylist([dict(zip(_SCHEMA.names, row, strict=True)) for row in rows], _SCHEMA)
    method = [f"We ranked the articles that were read in the country {code}.", *caveats]
    heading = f"Views of {wiki.project} in {code}, {describe_span(listed_days)}."
    return Answer(table, days, "wiki", method, [heading], [" ".join(caveats)], counts_partial_days=True)
