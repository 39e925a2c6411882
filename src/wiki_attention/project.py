"""The Python API: every command is one method of `Project`.

A method imports what it needs when it is called, so that a quick question does not load the whole package.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from wiki_attention.base.arguments import Names, PathLike, at_least, listed
from wiki_attention.base.dates import DateLike, Period
from wiki_attention.base.reporter import Reporter
from wiki_attention.config import Config, load_config
from wiki_attention.publish.frames import Answer, as_frame
from wiki_attention.workspace import Workspace


class Project:
    """One config and its data. Answers are data frames, and warnings of gaps and breaks go to the reporter."""

    def __init__(
        self,
        config: PathLike | None = None,
        data: PathLike | None = None,
        *,
        reporter: Reporter | None = None,
        **settings: Any,
    ) -> None:
        """Open a config file: by default `config.yaml` or `config/config.yaml`, here or in a folder above.

        `data` puts `raw/`, `intermediate/` and `processed/` under that folder. `settings` override the
        file's keys, as in `Project(threads=4, pageviews={"agent": "automated"})`.
        """
        self.config: Config = load_config(Path(config) if config else None, Path(data) if data else None, **settings)
        self.reporter = reporter or Reporter()

    @classmethod
    def init(cls, config: PathLike = "config.yaml", **settings: Any) -> Self:
        """Write a new config. `settings` are `project`, `source`, `start`, `end`, `contact` and `themes`."""
        from wiki_attention.config_template import write_config

        write_config(Path(config), **settings)
        return cls(config)

    @classmethod
    def demo(
        cls, folder: PathLike = "wiki-attention-demo", *, reporter: Reporter | None = None, **settings: Any
    ) -> Self:
        """Write a small synthetic source into `folder`, and run the real pipeline on it."""
        from wiki_attention.demo import prepare_demo

        project = cls(prepare_demo(Path(folder)), folder, reporter=reporter, **settings)
        project.reporter.warn("this data is synthetic: it was made up for the demo, and says nothing about Wikipedia")
        project.run()
        return project

    def plan(self, start: DateLike | None = None, end: DateLike | None = None) -> dict[str, Any]:
        """Say what `run` would fetch, the disk it needs and about how long it takes. It changes nothing.

        Under `problems` is what the source would not tell.
        """
        from wiki_attention import pipeline

        return pipeline.plan(self.workspace(), start, end)

    def run(
        self,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        scheduler: str | None = None,
        **options: Any,
    ) -> Path:
        """Do `snapshot`, `ingest`, `themes` and `export`, and return the folder of the exports.

        The dates limit what is ingested; the exports cover all that is stored. `options` are `export`'s.
        A file that is damaged or cannot be had raises an error only after everything else is done and kept.
        """
        from wiki_attention import pipeline

        return pipeline.run(self.workspace(), start, end, scheduler, **options)

    def snapshot(self, *, refresh: bool = False) -> None:
        """Read the SQL dumps.

        With `refresh`, `dump_date: latest` moves to the newest finished run, and reissued dumps are read again.
        """
        from wiki_attention import pipeline

        pipeline.snapshot(self.workspace(), refresh=refresh)

    def ingest(
        self,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        files: PathLike | None = None,
        refresh: bool = False,
        scheduler: str | None = None,
    ) -> None:
        """Read the view files of those days, by default the config's, that are not yet stored.

        With `refresh`, also those that the server has reissued. `scheduler` is the address of a Dask cluster.
        `files` is a folder of hourly files to read in place of the source.
        """
        from wiki_attention import pipeline

        pipeline.ingest(self.workspace(), start, end, files=files, refresh=refresh, scheduler=scheduler)

    def themes(self) -> None:
        """Learn the themes from examples or walk the categories, weigh every article, and report the agreement."""
        from wiki_attention import pipeline

        pipeline.themes(self.workspace())

    def export(self, start: DateLike | None = None, end: DateLike | None = None, **options: Any) -> Path:
        """Write the tables, and return their folder.

        `options` are `k`, `top_pages`, `macro`, `drop_other`, `format` and `categories`, as on the command line.
        """
        from wiki_attention import pipeline

        return pipeline.export(self.workspace(), start, end, **options)

    def status(self) -> dict[str, Any]:
        """Say what is stored."""
        from wiki_attention.answers.status import status

        return status(self.workspace())

    def check(self, *, remote: bool = False) -> dict[str, Any]:
        """Validate the snapshot, the store and the source. Gives counts, and under `problems` what is wrong.

        With `remote`, also find the files that were reissued since they were read.
        """
        from wiki_attention import pipeline

        return pipeline.check(self.workspace(), remote=remote)

    @as_frame
    def views(
        self,
        titles: Names | Mapping[str, DateLike] = (),
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        by: str = "day",
        per_million: bool = False,
        baseline: bool = False,
        sum_groups: bool = False,
        details: bool = False,
        align: DateLike | None = None,
        before: int = 7,
        after: int = 30,
        online: bool = False,
        languages: Names = (),
        **pages: Any,
    ) -> Answer:
        """Give `period, title, views, status` for one title or many, with redirects and renames folded in.

        `pages` add more: `file`, `groups` (names with their titles), and `category` with `depth`,
        `exclude_category` and `exclude_title`.

        With `align`, periods are days since each page's event: a date, `"peak"` for its most-viewed day from
        `start` to `end`, or `"given"` for the dates in `file` or `titles`, which are then a mapping.

        With `online`, the counts come from Wikimedia's web APIs, and no store is needed. `languages`, such as
        `"de,fr"` or `"all"`, then adds the same subjects in other editions, with `project` and `per_million`.
        """
        from wiki_attention.answers.views import views

        return views(
            self.workspace(),
            titles,
            start,
            end,
            by=by,
            per_million=per_million,
            baseline=baseline,
            sum_groups=sum_groups,
            details=details,
            align=align,
            before=before,
            after=after,
            online=online,
            languages=languages,
            **pages,
        )

    @as_frame
    def decay(
        self,
        titles: Names | Mapping[str, DateLike] = (),
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        align: DateLike | None = None,
        after: int = 30,
        details: bool = False,
        curve: bool = False,
        online: bool = False,
        languages: Names = (),
        **pages: Any,
    ) -> Answer:
        """Give each page's baseline before its event, then its peak, excess, half-life and lift in the days `after`.

        With `curve`, each group's mean curve and its spread instead. The other arguments are as for `views`.
        Without `align`, events are the dates given, if any, else peaks.
        """
        from wiki_attention.answers.decay import decay

        return decay(
            self.workspace(),
            titles,
            start,
            end,
            align=align,
            after=after,
            details=details,
            curve=curve,
            online=online,
            languages=languages,
            **pages,
        )

    @as_frame
    def top(
        self,
        period_or_n: Period | int | None = None,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        n: int = 25,
        period: Period | None = None,
        theme: str | None = None,
        seed: str | None = None,
        online: bool = False,
        languages: Names = (),
    ) -> Answer:
        """Rank the most-viewed articles, with theme, peak day, desktop share and a flag on likely bot traffic.

        Within a `theme` or a `seed`, they are ranked by the share of their views that goes to it.
        A `period` stands for `start` and `end`. The first argument is a period, as in `top("2022")`, or the number
        of rows. `online` and `languages` are as for `views`.
        """
        from wiki_attention.answers.top import top

        return top(
            self.workspace(),
            period_or_n,
            start,
            end,
            n=n,
            period=period,
            theme=theme,
            seed=seed,
            online=online,
            languages=languages,
        )

    @as_frame
    def trending(
        self,
        date: DateLike | None = None,
        n: int = 25,
        *,
        window: int = 15,
        falling: bool = False,
        theme: str | None = None,
        seed: str | None = None,
        start: DateLike | None = None,
        end: DateLike | None = None,
    ) -> Answer:
        """Rank articles by their views in the `window` days up to `date`, minus those in the `window` before.

        `date` is by default the last complete day. `start` and `end` are another way to give the recent window.
        """
        from wiki_attention.answers.trending import trending

        return trending(
            self.workspace(), date, n, window=window, falling=falling, theme=theme, seed=seed, start=start, end=end
        )

    @as_frame
    def series(
        self,
        themes: Names = (),
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        by: str = "day",
        centred: bool = False,
    ) -> Answer:
        """Give the daily views and share of some themes, by default all, with baseline, excess, ratio and robust z.

        A `centred` baseline uses the weeks on both sides of a day, not those before it.
        `by` week, month or year, the rows are `period, theme, views, share, status, days`.
        """
        from wiki_attention.answers.series import series

        return series(self.workspace(), themes, start, end, by=by, centred=centred)

    @as_frame
    def events(
        self,
        n: int = 25,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        theme: Names = (),
        threshold: float = 4.0,
        bots: bool = False,
    ) -> Answer:
        """List the stories that overlap the range, largest first: pages read far more than usual, together.

        A story needs a robust z of `threshold`. Bursts of likely bot traffic are left out unless `bots`.
        """
        from wiki_attention.answers.events import events

        return events(self.workspace(), n, start, end, theme=theme, threshold=threshold, bots=bots)

    @as_frame
    def explain(
        self,
        theme: str,
        date: Period | None = None,
        *,
        by: str = "excess",
        seeds: int = 5,
        pages: int = 5,
        story: bool = False,
        start: DateLike | None = None,
        end: DateLike | None = None,
    ) -> Answer:
        """List a theme's leading seeds and their pages, on a day or over a period. The rows add up to the theme.

        They are ranked `by` their `excess` over their own baselines, their `fall` below them, or `volume`.
        With `seeds=0` pages are ranked across the theme; with `pages=0` there is a row for each seed.

        A page's title in place of a theme gives the pages of its story on that date, or of its largest story.
        `story` asks for that even if a theme has the same name.
        """
        from wiki_attention.answers.explain import explain

        return explain(
            self.workspace(), theme, date, by=by, seeds=seeds, pages=pages, story=story, start=start, end=end
        )

    @as_frame
    def compare(
        self,
        period: Period | None = None,
        later: Period | None = None,
        *,
        control: str | None = None,
        theme: str | None = None,
        pages: int | None = None,
        start: DateLike | None = None,
        end: DateLike | None = None,
        **chosen: Any,
    ) -> Answer:
        """Compare each theme's mean daily views in two periods, with the `pages` (3) that moved it most.

        One period is set against the same weekdays 52 weeks earlier. A `control` (`"year"`, a theme or a group)
        adds a difference in differences with its interval. With `titles`, `file`, `groups` or `category`, as for
        `views`, the rows are groups of pages. With a `theme`, they are its rising and falling `pages` (10 of each).
        """
        from wiki_attention.answers.compare import compare

        return compare(
            self.workspace(), period, later, control=control, theme=theme, pages=pages, start=start, end=end, **chosen
        )

    @as_frame
    def totals(
        self,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        by: str = "day",
        online: bool = False,
        languages: Names = (),
    ) -> Answer:
        """Give the wiki's views, split into desktop, mobile web and mobile app. `online` is as for `views`."""
        from wiki_attention.answers.totals import totals

        return totals(self.workspace(), start, end, by=by, online=online, languages=languages)

    @as_frame
    def sql(self, query: str, start: DateLike | None = None, end: DateLike | None = None) -> Answer:
        """Run a DuckDB query over the store.

        Its views are `pages`, `redirects`, `weights` and `breaks`; and `page_totals`, `daily_views`, `themes`,
        `seeds`, `ledger` and `totals`, which hold only the days from `start` to `end`.
        """
        from wiki_attention.answers.sql import sql

        return sql(self.workspace(), query, start, end)

    @as_frame
    def why(self, titles: Names, *, categories: bool = False) -> Answer:
        """Say why articles have their themes, as `title, theme, seed, weight, path, note` for each seed of each.

        With `categories`, a row for each of its categories instead, and whether that votes.
        """
        from wiki_attention.answers.why import why

        return why(self.workspace(), listed(titles), categories=categories)

    @as_frame
    def audit(
        self,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        labels: PathLike | None = None,
        pages: int = 5,
        sections: Names = (),
    ) -> Answer:
        """Check how sound the themes are, as `section, theme, item, articles, article_share, views, share, note`.

        `labels` is a table of titles and themes to compare with, and `pages` the length of each list of pages.
        """
        from wiki_attention.answers.audit import audit

        at_least(1, pages=pages)
        return audit(self.workspace(), start, end, Path(labels) if labels else None, pages, listed(sections))

    @as_frame
    def translate(self, file: PathLike, origin: "Project") -> Answer:
        """Write the themes of the project `origin` to `file`, in this wiki's language. Both need a snapshot.

        Gives `key, theme, title, translation, status` for each name in the old file.
        """
        from wiki_attention.answers.translate import translate

        return translate(origin.workspace(), self.workspace(), Path(file))

    def digest(self, period: Period = "latest", *, n: int = 10, out: PathLike | None = None) -> str:
        """Write the stories and movers of a day, week or month as Markdown, and with `out` also to that file."""
        from wiki_attention.publish.digest import digest

        return digest(self.workspace(), period, n=n, out=out)

    def methods(self, start: DateLike | None = None, end: DateLike | None = None, *, of: Any = None) -> str:
        """Write a paragraph for a paper: data, dates, filters, rules, agreement, gaps, breaks and how to cite.

        It is about a range of days, or `of` one answer: its data frame, or the file of its table or chart.
        """
        from wiki_attention.publish.methods import methods

        return methods(self.workspace(), start, end, of)

    def provenance(self, start: DateLike | None = None, end: DateLike | None = None) -> dict[str, Any]:
        """Say what the answers rest on: version, snapshot, inputs, themes, filters and gaps.

        `unresolved_share` is the part of the views that matched no page, for each month from `start` to `end`.
        """
        from wiki_attention.publish.provenance import range_provenance

        return range_provenance(self.workspace(), start, end)

    def serve(self, port: int | None = None, *, browser: bool = True) -> None:
        """Serve the dashboard to this computer until interrupted.

        Without a `port` it takes 8737, or any free one if that is in use. `browser` opens it there.
        """
        import webbrowser

        from wiki_attention.dashboard.payloads import Payloads
        from wiki_attention.dashboard.server import serving

        with serving(Payloads(self.workspace()), port) as address, suppress(KeyboardInterrupt):
            self.reporter.note(f"The dashboard is at {address} (Ctrl+C stops it).")
            if browser:
                webbrowser.open(address)
            while True:
                time.sleep(3600)

    def site(self, folder: PathLike) -> Path:
        """Write a static copy of the dashboard into `folder`, and return that."""
        from wiki_attention.dashboard.site import write_site

        write_site(self.workspace(), Path(folder))
        return Path(folder)

    def workspace(self) -> Workspace:
        """Open the stored data as it is now."""
        return Workspace(self.config, self.reporter)
