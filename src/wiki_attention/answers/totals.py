"""The whole wiki's views, by device."""

from wiki_attention.counts.answer import Answer, By, End, Start
from wiki_attention.counts.days import range_days
from wiki_attention.counts.wiki import Wiki
from wiki_attention.counts.wiki_totals import wiki_totals


def totals(wiki: Wiki, start: Start = None, end: End = None, *, by: By = "day") -> Answer:
    """Give the wiki's views, split into desktop, mobile web and mobile app."""
    days = range_days(wiki, start, end)
    return Answer(wiki_totals(wiki.views, days, by), days, about="wiki", counts_partial_days=True)
