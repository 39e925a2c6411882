"""Themes, groups of pages or the pages that moved most in two periods, also against a control.

All is in mean views a day, so that the periods' lengths and gaps do not matter.

For a chart of `trend`, the record's `weeks` has an item for each theme or group that has an effect: its `name` and
`project`, and lists by week. `first_days` dates them. `views` and `control` are mean views a day; without a control,
that is None. `observed` is the one over the other, `fitted` the line of each week's own period, and `expected` the
earlier line carried on. The record's `boundary` is the day of the step.
"""

from typing import Annotated

import pyarrow as pa

from wiki_attention.answers.compare import contributions
from wiki_attention.answers.compare.account import Account
from wiki_attention.answers.compare.movers import moved_pages
from wiki_attention.answers.compare.study import Study
from wiki_attention.answers.compare.subjects import YEAR_BEFORE, Groups, Themes
from wiki_attention.answers.compare.windows import Windows
from wiki_attention.base.arguments import at_least
from wiki_attention.base.dates import Period
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.counts.answer import Answer, End, Start
from wiki_attention.counts.days import period_days
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.wiki import NO_THEMES_ONLINE, Wiki
from wiki_attention.stored.wiki import StoredWiki


def compare(
    wiki: Wiki,
    period: Annotated[Period | None, Option("The first period, or the only one.", flag=ARGUMENT)] = None,
    later: Annotated[Period | None, Option("The other period.", flag=ARGUMENT)] = None,
    *,
    control: Annotated[
        str | None,
        Option(
            "Set the change against the year before's, or this theme's or group's, with a 95% interval.",
            "year|THEME|GROUP",
        ),
    ] = None,
    trend: Annotated[bool, Option("Fit a line to each period's weeks, for the step and the change of slope.")] = False,
    equal_weights: Annotated[bool, Option("Let each page of a group count alike, whatever its size.")] = False,
    placebo: Annotated[bool, Option("Repeat the comparison on dates before the event.")] = False,
    named: Pages,
    theme: Annotated[str | None, Option("List this theme's rising and falling pages instead.", "THEME")] = None,
    movers: Annotated[
        bool,
        Option(
            "List pages instead: what each named one adds to the effect, or else the whole wiki's rising and falling "
            "ones, which is the default online."
        ),
    ] = False,
    pages: Annotated[
        int | None, Option("Pages to name: by default 3, or 10 rising and 10 falling ones, or all named ones.", least=0)
    ] = None,
    start: Start = None,
    end: End = None,
) -> Answer:
    """Compare each theme's mean daily views in two periods, with the pages that moved it most.

    A period is a day, a month, a year or FIRST..LAST. A lone one is set against the same weekdays 52 weeks before.
    If pages are named, the rows are their groups. Online there are no themes, so name pages or get those that moved.
    """
    has_themes, is_study = isinstance(wiki, StoredWiki), bool(control or trend)
    if theme and not has_themes:
        raise UsageError(NO_THEMES_ONLINE)
    if is_study and not (named or has_themes):
        raise UsageError(f"online, a {'control' if control else 'trend'} needs named pages: {NO_THEMES_ONLINE}")
    if theme and (named or is_study):
        raise UsageError("`theme` lists one theme's pages, and goes with neither chosen pages nor a control or trend")
    if movers and is_study and not named:
        raise UsageError("`movers` lists the pages behind an effect only if the pages are named")
    if equal_weights and not named:
        raise UsageError("equal weights are for groups of named pages")
    if placebo and (movers or not is_study):
        raise UsageError("a placebo repeats an effect, so it needs a control or a trend, and goes without `movers`")
    lists_pages = bool(movers or theme or not (named or has_themes))
    if named.exclude_title and not (named or lists_pages):
        raise UsageError("a page is excluded from named pages or from movers; for themes, list it in the theme file")
    count = (10 if lists_pages else 3) if pages is None else pages
    at_least(int(lists_pages), pages=count)
    by_year = control is not None and control.casefold() == YEAR_BEFORE
    days, later_days = period_days(wiki, period, start, end), None if later is None else period_days(wiki, later)
    windows = Windows.of(wiki, days, later_days, controlled=bool(control), by_year=by_year, trend=trend)

    if lists_pages and not named:
        table, method = moved_pages(wiki, windows, theme, count, named.exclude_title)
        ranked = "Articles were ranked by their mean daily views from {1}, minus those from {0}."
        return Account(windows, [ranked.format(*windows.spans), *method]).answer(table, "themes")
    subjects = (
        Themes(wiki)
        if isinstance(wiki, StoredWiki) and not named
        else Groups(wiki, named, equal=equal_weights, trend=trend)
    )
    study = Study(subjects, windows, subjects.named(control) if control and not by_year else None)
    ratio = "We took the ratio of mean daily views from {1} to those from {0}.".format(*windows.spans)
    account = Account(windows, [*subjects.method, ratio, *(study.method if is_study else ())], study.control)
    if movers and isinstance(subjects, Groups):
        account.method.append(contributions.METHOD)
        account.notes.append("A `contribution` of 0.1 means that the page makes the estimate 10% higher.")
        return account.answer(contributions.contributions(subjects, study, pages), "pages")
    columns = subjects.columns(study.views[:2], windows, count)
    if is_study:
        columns |= study.columns()
        account.add_study(study)
    if placebo:
        earlier = Study(subjects, windows.placebo(), study.control)
        columns |= earlier.placebo_columns()
        account.add_placebo(earlier.windows)
    return account.answer(pa.table(columns).select(sorted(columns, key="pages".__eq__)), "pages" if named else "themes")
