"""The pictures of answers that list articles, themes or groups."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wiki_attention.base.wording import counted, country_name, edition_name, long_date
from wiki_attention.publish.charts.chart import Chart, float_column
from wiki_attention.publish.charts.page import PALETTE, Page, theme_colour
from wiki_attention.publish.charts.rows import MOST_ROWS, Bar, bar_page
from wiki_attention.publish.charts.text import change, label, short_number
from wiki_attention.statistics.bots import verdict
from wiki_attention.themes.theme_file import OTHER, spelling

RISE, FALL = PALETTE["lines"][:2]
_MOST_CAUSES, _LEAST_PAGES = 15, 3
_SHIFT, _REST = "A broad shift", "(the rest)"
_OF_BASELINE = ("lift", "lasting")


def _lack(row: dict[str, Any]) -> str:
    """Give a named page's status, unless its count is complete."""
    return "" if row.get("status", "complete") == "complete" else row["status"]


def _signed(value: float | None) -> str:
    return f"+{short_number(value)}" if value and value > 0 else ""


class RowChart(Chart):
    """What the charts with a row or a panel for each item share."""

    def _changes(self, title: str, unit: str, rows: list[dict[str, Any]], value: str) -> Page:
        def bar(row: dict[str, Any]) -> Bar:
            colour = PALETTE["other"] if row["title"] == _REST else FALL if (row[value] or 0) < 0 else RISE
            number = "" if value == "weighted_views" else _signed(row[value])
            return Bar(row[value], colour, verdict(row.get("flag")) or label(_lack(row)), number)

        return bar_page(self._sheet(title, unit), list(map(self._row_name, rows)), {"": list(map(bar, rows))})

    def _rows(self, most: int = MOST_ROWS, which: str = "first") -> list[dict[str, Any]]:
        if len(self._table) > most:
            self._remarks.append(f"The {which} {most} of {len(self._table):,} rows are shown.")
        return self._table.slice(0, most).to_pylist()

    def _row_name(self, row: dict[str, Any], key: str = "title") -> str:
        """Name a row. Among editions, a page goes by the title that was asked for, whose script the reader knows."""
        name = label(row.get("subject") or row[key])
        return f"{edition_name(row['project'])}: {name}" if self._has_editions else name

    def _colour(self, row: dict[str, Any]) -> str:
        return theme_colour(row["theme"], self._themes) if row.get("theme") else RISE

    def _theme(self, typed: str) -> str:
        """Spell out a theme of which only the start was typed."""
        start = spelling(typed)
        return label(
            min((name for name in [*self._themes, OTHER] if spelling(name).startswith(start)), key=len, default=typed)
        )

    @property
    def _within(self) -> str:
        theme, seed = self._asked.get("theme"), self._asked.get("seed")
        return f" in {label(seed) if seed else self._theme(theme)}" if seed or theme else ""


class ListChart(RowChart):
    def top(self) -> Page:
        value, unit = "views", "Views"
        if is_named := "share" in self._table.column_names:
            self._require_counts("views")
        if self._within:
            value, unit = "weighted_views", "Views, weighted by each article's share in it"
        elif "per_million" in self._table.column_names and not is_named:
            value, unit = "per_million", "Views per million of each edition's"
            self._table = self._table.sort_by([(value, "descending")])
        if country := f": {country_name(self._asked['country'])}" if self._asked["country"] else "":
            self._remarks.append("Only the days on which an article was in the country's list of the most read count.")
        rows = self._rows()
        bars = [
            Bar(
                row[value],
                self._colour(row),
                verdict(row.get("flag")) or ("" if self._within else label(row.get("theme") or _lack(row))),
            )
            for row in rows
        ]
        sheet = self._sheet(f"The most-read {'of the chosen ' * is_named}articles{self._within}{country}", unit)
        return bar_page(sheet, list(map(self._row_name, rows)), {"": bars})

    def trending(self) -> Page:
        title = f"The articles{self._within} that {'lost' if self._asked['falling'] else 'gained'} most views"
        if "status" in self._table.column_names:
            self._require_counts("trend")
            title = "The views that the chosen articles gained and lost"
        half = self._record["days"]["count"] // 2
        unit = f"Views in the last {counted(half, 'day')}, minus the {half:,} before"
        return self._changes(title, unit, self._rows(), "trend")

    def events(self) -> Page:
        unit = "Views above the baseline within these dates"
        if self._asked["pages"]:
            return self._pages_of_stories(unit)
        if self._has_editions:
            self._table = self._table.sort_by([("excess", "descending")])
        has_themes = self._table["theme"].null_count < len(self._table) and not self._options.is_narrow
        if not has_themes:
            self._table = self._table.drop_columns("theme")
        rows = self._rows()
        beside = ([long_date(row["peak"]), verdict(row.get("flag")) or label(row.get("theme") or "")] for row in rows)
        bars = [
            Bar(row["excess"], self._colour(row), ", ".join(filter(None, words)))
            for row, words in zip(rows, beside, strict=True)
        ]
        self._remarks.append(f"Beside each bar is the story's peak day{' and its theme' * has_themes}.")
        if any(row["whole_excess"] > 1.005 * row["excess"] for row in rows):
            self._remarks.append("Some stories reach beyond these dates, and were larger in all.")
        names = [self._row_name(row | {"title": row["title"] or _SHIFT}) for row in rows]
        return bar_page(self._sheet("The largest stories", unit), names, {"": bars})

    def _pages_of_stories(self, unit: str) -> Page:
        """Draw the leading pages of each story, in a colour that changes with the story."""
        by_story = itertools.groupby(self._table.to_pylist(), lambda row: (row.get("project"), row["rank"]))
        stories = [list(pages) for _, pages in by_story]
        each, rows, bars = max(_LEAST_PAGES, MOST_ROWS // len(stories) - 1), list[dict[str, Any]](), []
        for number, (colour, pages) in enumerate(zip(itertools.cycle(PALETTE["lines"]), stories)):
            if len(pages) > each + 1:
                others = {"page": f"({len(pages) - each:,} other pages)", "flag": None}
                pages[each:] = [pages[0] | others | {"excess": sum(page["excess"] for page in pages[each:])}]
            if len(rows) + len(pages) > MOST_ROWS:
                self._remarks.append(f"The first {number} of {len(stories):,} stories are shown.")
                break
            story = f"Story {pages[0]['rank']}: {label(pages[0]['title'] or _SHIFT)}"
            rows += [page | {"title": page["page"] or _SHIFT} for page in pages]
            bars += [
                Bar(
                    page["excess"],
                    colour,
                    ", ".join(filter(None, [story * (page is pages[0]), verdict(page.get("flag"))])),
                )
                for page in pages
            ]
        sheet = self._sheet("The pages of the largest stories", unit)
        return bar_page(sheet, list(map(self._row_name, rows)), {"": bars})

    def explain(self) -> Page:
        by_volume = self._asked["by"] == "volume" or self._table["excess"].null_count == len(self._table)
        value = "weighted_views" if by_volume else "excess"
        sums: Counter[str] = Counter()  # A page has a row in each of its seeds.
        for row in self._table.to_pylist():
            if row["rank"]:
                sums[row.get("title") or row["seed"]] += row[value] or 0
        shown = sorted(sums.items(), key=lambda item: -abs(item[1]))[:_MOST_CAUSES]
        rest = np.nansum(float_column(self._table, value)) - sum(size for _, size in shown)
        flags = {row["title"]: row["flag"] for row in self._table.to_pylist() if row.get("flag")}
        rows = [{"title": name, value: size, "flag": flags.get(name)} for name, size in [*shown, (_REST, rest)]]
        subject = self._theme(self._asked["theme"])
        is_theme = subject in map(label, [*self._themes, OTHER]) and not self._asked.get("story")
        unit = ("Weighted views" if is_theme else "Views") + " above or below the baseline" * (not by_volume)
        if is_theme and self._asked["seeds"] and self._asked["pages"]:
            self._remarks.append("Bars hold the leading pages of the leading seeds, with their views in those seeds.")
        return self._changes(f"What was read in {'the story of ' * (not is_theme)}{subject}", unit, rows, value)

    def decay(self) -> Page:
        self._require_counts("peak_views")
        rows = self._rows()

        def column(name: str, colour: str, spell: Callable[[float], str] = short_number, zero: int = 0) -> list[Bar]:
            """Give a measure's bars. Those that are multiples of a doubtful baseline get a star."""
            is_relative, bars = name in _OF_BASELINE, []
            for row in rows:
                if row[name] is None:
                    lacks_baseline = is_relative and row["peak_views"] and not row["baseline"]
                    bars.append(Bar(None, colour, "no baseline" if lacks_baseline else "–"))
                else:
                    star = "*" if is_relative and row["baseline_flag"] else ""
                    bars.append(Bar(row[name] - zero, colour, "", spell(row[name]) + star))
            return bars

        columns: dict[str, Sequence[Bar]] = {
            "Peak views a day": [Bar(row["peak_views"], RISE, label(_lack(row))) for row in rows],
            "Times the baseline": column("lift", RISE),
            "Half-life in days": column("half_life", FALL, lambda days: f"{days:.1f}"),
            "Excess in the first week": column("first_week", FALL, lambda share: f"{share:.0%}"),
            "Lasting change": column("lasting", PALETTE["lines"][2], change, zero=1),
        }
        if self._options.is_narrow:
            columns = {key: columns[key] for key in ("Peak views a day", "Half-life in days")}
        elif any(row["baseline_flag"] for row in rows):
            self._remarks.append("* The baseline rests on few weeks, or was already raised.")
        after = f"In the {counted(self._asked['after'], 'day')} after each event"
        sheet = self._sheet("How high attention rose, and how fast it faded", after)
        return bar_page(sheet, list(map(self._row_name, rows)), columns)
