"""The methods that fill the store and export it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from wiki_attention.base.dates import DateLike, parse_range
from wiki_attention.base.errors import Failures, UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.project.base import PathLike, ProjectBase

if TYPE_CHECKING:
    from wiki_attention.sources.source import Source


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

    def run(self, start: DateLike | None = None, end: DateLike | None = None, **options: Any) -> Path:
        """Do `snapshot`, `ingest`, `themes` and `export`, and return the folder of the exports.

        The dates limit what is ingested; the exports cover all that is stored. `options` are `export`'s.
        A damaged file raises an error only after everything else is done and kept.
        """
        from wiki_attention.stages import export, ingest, snapshot, themes

        workspace, dates, export_options = (
            self.workspace(),
            parse_range(start, end),
            export.ExportOptions(**options),
        )
        # Mistakes that need no data to be seen should not wait for an evening of downloads.
        _ = workspace.theme_file, ingest.wanted_range(workspace, *dates)
        failures = Failures()
        with workspace.locked():
            with failures.collect():
                snapshot.snapshot(workspace, self._sql_source())
            has_snapshot = not failures.errors
            with failures.collect():
                ingest.ingest(workspace, self._view_source(), *dates)
            with failures.collect():
                workspace = self.workspace()
                if has_snapshot:
                    themes.themes(workspace)
                if has_snapshot and workspace.views.files:
                    export.export(workspace, None, None, export_options)
        failures.raise_any()
        return self.config.paths.processed

    def snapshot(self, *, refresh: bool = False) -> None:
        """Read the SQL dumps. With `refresh`, `dump_date: latest` moves to the newest finished run."""
        from wiki_attention.stages.snapshot import snapshot

        workspace = self.workspace()
        with workspace.locked():
            snapshot(workspace, self._sql_source(), refresh=refresh)

    def ingest(self, start: DateLike | None = None, end: DateLike | None = None) -> None:
        """Read the view files of those days, by default the config's, that are not yet stored."""
        from wiki_attention.stages.ingest import ingest

        workspace = self.workspace()
        with workspace.locked():
            ingest(workspace, self._view_source(), *parse_range(start, end))

    def themes(self) -> None:
        """Walk the categories from the theme file's seeds, and weigh every article."""
        from wiki_attention.stages.themes import themes

        workspace = self.workspace()
        with workspace.locked():
            themes(workspace)

    def export(self, start: DateLike | None = None, end: DateLike | None = None, **options: Any) -> Path:
        """Write the tables, and return their folder.

        `options` are `k`, `top_pages`, `macro`, `drop_other`, `format` and `categories`, as on the command line.
        """
        from wiki_attention.stages.export import ExportOptions, export

        workspace = self.workspace()
        with workspace.locked():
            for warning in workspace.weights.warnings:
                self.reporter.warn(warning)
            return export(workspace, *parse_range(start, end), ExportOptions(**options))

    def status(self) -> dict[str, Any]:
        """What is stored."""
        from wiki_attention.stages.status import status

        return status(self.workspace())

    def check(self) -> dict[str, Any]:
        """Validate the snapshot, the store and the source. Gives counts, and under `problems` what is wrong."""
        from wiki_attention.stages.check import check

        failures = Failures()
        facts = check(self.workspace(), self._sql_source(), self._view_source(), failures)
        return facts | {"problems": [str(error) for error in failures.errors]}

    def _view_source(self) -> "Source":
        from wiki_attention.sources.folder import FolderSource

        return FolderSource(Path(self.config.source))

    def _sql_source(self) -> "Source":
        from wiki_attention.sources.folder import FolderSource

        return FolderSource(Path(self.config.sql_source or self.config.source))
