"""A wiki made from each title's daily views, for the store and for the web APIs alike."""

from collections import defaultdict
from datetime import date, timedelta

import numpy as np

from tests.kit.api_server import ApiWiki
from tests.kit.source import Wiki, row


class Curves:
    """`add` gives a title views on every day from `first`. Articles are in the theme Arts unless another is named."""

    def __init__(self, first, length, project="en.wikipedia"):
        self.days = [date.fromisoformat(first) + timedelta(offset) for offset in range(length)]
        self.wiki, self.project, self.themes, self._rows = Wiki(), project, {}, defaultdict(lambda: 0)
        self.view_ids = {}  # Titles whose rows carry another id than their own.

    def add(self, title, views, desktop=0.4, *, theme="Arts", to=None, exists=True):
        if (0, title) not in self.wiki.ids and exists:
            self.wiki.redirect(title, to) if to else self.wiki.page(title, theme)
            self.themes[theme] = [theme]
        views = np.broadcast_to(views, len(self.days)).astype(int)
        self._rows[title, "desktop"] += (views * desktop).astype(int)
        self._rows[title, "mobile-web"] += views - (views * desktop).astype(int)

    def news(self, day, height, half_life=2):
        since = np.array([(each - date.fromisoformat(str(day))).days for each in self.days])
        return height * (since >= 0) * 0.5 ** (since.clip(0) / half_life)

    def stored(self, source, gaps=(), dumped="20260101", **rules):
        """Write the dumps and run the project."""
        months = defaultdict(lambda: defaultdict(dict))
        for (title, access), day, views in self._cells(gaps):
            months[f"{day:%Y-%m}"][title, access][day.day] = views
        for month, rows in months.items():
            lines = [
                row(title, self.view_ids.get(title) or self.wiki.ids.get((0, title)), counts, access, self.project)
                for (title, access), counts in sorted(rows.items(), key=lambda item: item[0][0].encode())
            ]
            source.views(month, lines)
        source.dumps(self.wiki, date=dumped, name=f"{self.project.partition('.')[0]}wiki")
        source.themes(self.themes, **rules)
        project = source.project(str(self.days[0]), str(self.days[-1]), project=self.project)
        project.run()
        return project

    def served(self, gaps=()):
        served = ApiWiki()
        served.copy_pages(self.wiki)
        for (title, access), day, views in self._cells(gaps):
            served.view(title, {day: views}, access)
        return served

    def _cells(self, gaps):
        for key, views in self._rows.items():
            for day, count in zip(self.days, views.tolist(), strict=True):
                if count and day not in gaps:
                    yield key, day, count
