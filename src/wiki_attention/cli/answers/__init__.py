"""The commands that answer questions."""

from wiki_attention.cli.answers.changes import compare, events, explain, series
from wiki_attention.cli.answers.leaders import top, trending
from wiki_attention.cli.answers.pages import decay, views
from wiki_attention.cli.answers.wiki import sql, totals

COMMANDS = [views, decay, top, trending, series, events, explain, compare, totals, sql]
