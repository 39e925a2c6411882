"""The Python API: every command is one method of `Project`.

A method imports what it needs when it is called, so that a quick question does not load the whole package. Those that
give a data frame are declared in `answers`.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from wiki_attention import answers
from wiki_attention.base.arguments import PathLike
from wiki_attention.base.dates import DateLike, Period
from wiki_attention.base.reporter import Reporter
from wiki_attention.config import Config, load_config
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

_TO_THE_LOGGER = Reporter()  # All projects share it, so that a break is warned of once in a session.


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
        self.reporter = reporter or _TO_THE_LOGGER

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
        from wiki_attention.stored.status import status

        return status(self.workspace())

    def check(self, *, remote: bool = False, online: bool = False) -> dict[str, Any]:
        """Validate the snapshot, the store and the source. Gives counts, and under `problems` what is wrong.

        With `remote`, also find the files that were reissued since they were read. With `online`, also set the daily
        totals and a sample of pages against Wikimedia's web APIs.
        """
        from wiki_attention import pipeline

        compared: dict[str, Any] = {"problems": []}
        if online:  # It comes first, so that a lacking contact does not wait for the whole store to be read.
            from wiki_attention.online_check import check_online

            compared = check_online(self.workspace())
        facts = pipeline.check(self.workspace(), remote=remote)
        problems = [*facts.pop("problems"), *compared.pop("problems")]
        return facts | compared | {"problems": list(dict.fromkeys(problems))}

    def digest(
        self, period: Period = "latest", *, n: int = 10, out: PathLike | None = None, online: bool = False
    ) -> str:
        """Write up the 25 most read articles and the `n` largest stories of a day, week or month.

        The text is Markdown, unless `out` names a file for it that ends in `.html` or `.wiki`.
        `online` asks Wikimedia's web APIs instead of the store.
        """
        from wiki_attention.publish.digest import digest

        return digest(self.workspace(), period, n=n, out=out, online=online)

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

    if TYPE_CHECKING:

        def __getattr__(self, answer: str) -> Callable[..., pd.DataFrame]: ...


class _AnswerMethod:
    """Stands for an answer's method until that is used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, project: Project | None, owner: type) -> Any:
        from wiki_attention.publish.frames import frame_method

        return frame_method(self._name).__get__(project, owner)


for _name in answers.NAMES:
    setattr(Project, _name, _AnswerMethod(_name))
