"""Every theme's daily views beside its baseline, for all stored days."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.series.sums import SeriesStore
from wiki_attention.statistics.baselines import RESIDUAL_COLUMNS, Residuals
from wiki_attention.workspace import Workspace


class ThemeDays:
    """The themes' series. `residuals` is by day, as in `days`, and by theme, as in `themes`."""

    def __init__(self, workspace: Workspace, *, centred: bool = False) -> None:
        self.workspace, self.days = workspace, workspace.require_views().days
        self.themes = workspace.weights.themes_and_other
        series = SeriesStore(workspace).read(self.days)
        self.complete = series.complete
        views = series.theme_views(workspace.weights)
        self.residuals = Residuals.of(views, self.complete, centred=centred, weekday=self.days[0].weekday())

    def table(self, themes: Sequence[str], days: Sequence[date]) -> pa.Table:
        """Make a table with a row for each day and theme. `share` is of all themes and Other."""
        rows = np.array([(day - self.days[0]).days for day in days])
        unstored = (rows < 0) | (rows >= len(self.days))
        columns = [self.themes.index(theme) for theme in themes]

        def cells(values: Array) -> pa.Array:
            chosen = np.where(unstored[:, None], np.nan, values.take(rows, axis=0, mode="clip")[:, columns])
            return pa.array(chosen.ravel(), from_pandas=True)

        views = self.residuals.views
        totals = views.sum(axis=1, keepdims=True)
        return pa.table(
            {
                "date": np.array(days, "datetime64[D]").repeat(len(themes)),
                "theme": pa.array([*themes] * len(days), pa.string()),
                "views": cells(views),
                "share": cells(views / np.where(totals > 0, totals, np.nan)),
                **{name: cells(getattr(self.residuals, name)) for name in RESIDUAL_COLUMNS},
            }
        )
