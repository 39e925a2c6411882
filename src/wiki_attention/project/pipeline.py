"""The methods that fill the store and export it."""

import errno
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from wiki_attention.base.atomic import UNFINISHED, remove
from wiki_attention.base.dates import DateLike, parse_range
from wiki_attention.base.errors import DamagedFileError, Failures, UsageError, WikiAttentionError
from wiki_attention.base.reporter import Reporter
from wiki_attention.project.base import PathLike, ProjectBase
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.sources.source import Source
    from wiki_attention.stages.cluster import Cluster

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


class PipelineMethods(ProjectBase):
    """Stages are imported when called, so that a quick question does not load them."""

    @classmethod
    def init(cls, config: PathLike = "config.yaml", **settings: Any) -> Self:
        """Write a new config. `settings` are `project`, `source`, `start`, `end`, `contact` and `themes`."""
        from wiki_attention.stages.init import write_config

        write_config(Path(config), **settings)
        return cls(config)

    @classmethod
    def demo(
        cls, folder: PathLike = "wiki-attention-demo", *, reporter: Reporter | None = None, **settings: Any
    ) -> Self:
        """Write a small synthetic source into `folder`, and run the real pipeline on it."""
        from wiki_attention.demo import write_demo_source

        config = Path(folder, "config.yaml")
        if config.exists() and not cls(config).config.synthetic:
            raise UsageError(f"{folder} holds a real project; give the demo a folder of its own")
        project = cls(
            config if config.exists() else write_demo_source(Path(folder)),
            folder,
            reporter=reporter,
            **settings,
        )
        project.reporter.warn("this data is synthetic: it was made up for the demo, and says nothing about Wikipedia")
        project.run()
        return project

    def plan(self, start: DateLike | None = None, end: DateLike | None = None) -> dict[str, Any]:
        """What `run` would fetch, the disk it needs and about how long it takes. It changes nothing.

        Under `problems` is what the source would not tell.
        """
        from wiki_attention.stages import costs, ingest_plan, snapshot

        workspace, dates, failures, run = self.workspace(), parse_range(start, end), Failures(), None
        with self._sources(scratch=True) as (sql_source, view_source):
            plan = ingest_plan.plan_ingest(workspace, view_source, *dates)
            with failures.collect():
                run = snapshot.unread_run(snapshot.wanted_snapshot(workspace, sql_source))
            facts = costs.plan_facts(workspace, costs.Work(self.config, sql_source, view_source, run, plan), plan)
        return facts | _problems(failures.errors + plan.failures.errors)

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
        from wiki_attention.stages import export, ingest_plan, themes

        dates, export_options, failures = parse_range(start, end), export.ExportOptions(**options), Failures()
        # Mistakes that need no data to be seen should not wait for an evening of downloads.
        _ = self.workspace().theme_file, ingest_plan.wanted_range(self.workspace(), *dates)
        with self._locked() as workspace:
            if self._fill_store(workspace, dates, scheduler, failures):
                workspace = self.workspace()
                with failures.collect():
                    themes.themes(workspace)
                    if workspace.views.files:
                        export.export(workspace, None, None, export_options)
        failures.errors = list(dict.fromkeys(failures.errors))  # A server that is down fails both stages alike.
        failures.raise_any()
        return self.config.paths.processed

    def snapshot(self, *, refresh: bool = False) -> None:
        """Read the SQL dumps.

        With `refresh`, `dump_date: latest` moves to the newest finished run, and reissued dumps are read again.
        """
        from wiki_attention.stages import costs, snapshot

        with self._locked() as workspace, self._sources() as (source, view_source):
            wanted = snapshot.wanted_snapshot(workspace, source, refresh=refresh)
            costs.require_room(costs.Work(self.config, source, view_source, snapshot.unread_run(wanted)))
            snapshot.snapshot(workspace, source, wanted)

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
        from wiki_attention.stages import costs, ingest, ingest_plan

        dates = parse_range(start, end)
        if files is not None:
            from wiki_attention.stages.ingest_hourly import ingest_own_files

            if refresh or scheduler:
                raise UsageError("--files goes with neither --refresh nor --scheduler")
            with self._locked() as workspace:
                ingest_own_files(workspace, Path(files), *dates)
            return
        with self._locked() as workspace, self._sources() as (sql_source, source), self._cluster(scheduler) as cluster:
            plan = ingest_plan.plan_ingest(workspace, source, *dates, refresh=refresh)
            costs.require_room(costs.Work(self.config, sql_source, source, plan=plan))
            ingest.ingest(workspace, source, plan, cluster)

    def themes(self) -> None:
        """Walk the categories from the theme file's seeds, and weigh every article."""
        from wiki_attention.stages.themes import themes

        with self._locked() as workspace:
            themes(workspace)

    def export(self, start: DateLike | None = None, end: DateLike | None = None, **options: Any) -> Path:
        """Write the tables, and return their folder.

        `options` are `k`, `top_pages`, `macro`, `drop_other`, `format` and `categories`, as on the command line.
        """
        from wiki_attention.stages.export import ExportOptions, export

        with self._locked() as workspace:
            for warning in workspace.weights.warnings:
                self.reporter.warn(warning)
            return export(workspace, *parse_range(start, end), ExportOptions(**options))

    def status(self) -> dict[str, Any]:
        """What is stored."""
        from wiki_attention.stages.status import status

        return status(self.workspace())

    def check(self, *, remote: bool = False) -> dict[str, Any]:
        """Validate the snapshot, the store and the source. Gives counts, and under `problems` what is wrong.

        With `remote`, also find the files that were reissued since they were read.
        """
        from wiki_attention.stages.check import check

        failures = Failures()
        with self._sources(scratch=True) as (sql_source, view_source):
            facts = check(self.workspace(), sql_source, view_source, failures, remote=remote)
        return facts | _problems(failures.errors)

    def _fill_store(
        self, workspace: Workspace, dates: tuple[date | None, date | None], scheduler: str | None, failures: Failures
    ) -> bool:
        """`snapshot` and `ingest`, after one check of the disk for both. Tells whether there is a snapshot."""
        from wiki_attention.stages import costs, ingest, ingest_plan, snapshot

        with self._sources() as (sql_source, view_source), self._cluster(scheduler) as cluster:
            wanted = None
            with failures.collect():
                wanted = snapshot.wanted_snapshot(workspace, sql_source)
            plan = ingest_plan.plan_ingest(workspace, view_source, *dates)
            costs.require_room(costs.Work(self.config, sql_source, view_source, snapshot.unread_run(wanted), plan))
            if wanted:
                with failures.collect():
                    snapshot.snapshot(workspace, sql_source, wanted)
            has_snapshot = not failures.errors
            with failures.collect():
                ingest.ingest(workspace, view_source, plan, cluster)
        return has_snapshot

    @contextmanager
    def _locked(self) -> Iterator[Workspace]:
        """The data, for this process alone. A store of a newer format is refused before anything is touched."""
        before = self.workspace()
        for opened in (before.shelf.current, lambda: before.views.files):
            with suppress(DamagedFileError):  # The stage that needs the file reports it.
                opened()
        workspace = self.workspace()
        with workspace.locked():
            for folder in (self.config.downloads, self.config.paths.wikidumps):
                for draft in list(folder.glob(f".*{UNFINISHED}")):
                    remove(draft)
            try:
                yield workspace
            except OSError as error:
                # Every other file is named by whoever writes it, but a temporary one has no name.
                if error.errno in _NO_ROOM and not error.filename:
                    error.filename = str(workspace.resources.tempdir)
                raise

    @contextmanager
    def _sources(self, *, scratch: bool = False) -> Iterator[list["Source"]]:
        """Those of the SQL dumps and of the views. With `scratch`, the data folder is left alone."""
        from tempfile import TemporaryDirectory

        from wiki_attention.sources import open_sources
        from wiki_attention.sources.etiquette import Manners

        config = self.config
        with TemporaryDirectory(ignore_cleanup_errors=True) if scratch else nullcontext(config.downloads) as downloads:
            locations = [config.sql_source or config.source, config.source]
            with open_sources(locations, Path(downloads), Manners.of(config), self.reporter) as sources:
                yield sources

    def _cluster(self, scheduler: str | None) -> AbstractContextManager["Cluster | None"]:
        if scheduler is None:
            return nullcontext()
        from wiki_attention.stages.cluster import Cluster

        return Cluster(scheduler, self.config, self.reporter)


def _problems(errors: list[WikiAttentionError]) -> dict[str, list[str]]:
    return {"problems": list(dict.fromkeys(map(str, errors)))}
