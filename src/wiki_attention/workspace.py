"""One config's data on disk, opened as it is needed."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from wiki_attention.base.atomic import UNFINISHED, remove, sweep_unfinished
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.memory import memory_for_themes
from wiki_attention.base.reporter import Reporter
from wiki_attention.config import Config
from wiki_attention.store.derived import Cache, Entry
from wiki_attention.store.new_articles import CurrentSnapshot
from wiki_attention.store.snapshot import Snapshot, SnapshotStore
from wiki_attention.store.synthetic import holds_synthetic
from wiki_attention.store.views import ViewStore
from wiki_attention.themes.exclusions import Exclusions, excluded_titles
from wiki_attention.themes.labels import read_themes
from wiki_attention.themes.theme_file import ThemeFile
from wiki_attention.themes.weights import Weights

# The results of so many theme files are kept, so that going back to one redoes nothing.
THEME_FILES_KEPT = 3


class Workspace:
    """A view of one config's store. Each part stays as it was when first used, so each command makes a new view.

    `views/` and `snapshot/` come from the dumps. `cache/` is derived from those, by whichever command first needs it.
    """

    def __init__(self, config: Config, reporter: Reporter) -> None:
        self.config, self.reporter = config, reporter
        self.resources = config.resources
        self.root = config.paths.intermediate
        self.cache = Cache(self.root, config.project, is_trial=config.is_trial)
        self.snapshots = SnapshotStore(self.root / "snapshot", config.wiki)
        self.views = ViewStore(self.root / "views", config.project, config.pageviews.agent, config.pageviews.access)
        self._articles: dict[Month, Entry] = {}

    def reopened(self) -> "Workspace":
        """Give a workspace that sees the disk as it is now."""
        return Workspace(self.config, self.reporter)

    def require_views(self) -> ViewStore:
        self.config.require_store()
        if not self.views.files:
            raise WikiAttentionError(
                f"no views of {self.config.project} are stored under {self.root}. Read them with `wiki-attention run`."
            )
        return self.views

    @cached_property
    def snapshot(self) -> CurrentSnapshot:
        """The snapshot in use, with the articles that the stored views show to have been made since."""
        self.config.require_store()
        snapshot, wanted = self.snapshots.current(), self.config.snapshot.dump_date
        if snapshot is None:
            raise WikiAttentionError(
                f"no snapshot of {self.config.wiki} is stored under {self.root}. "
                "Make one with `wiki-attention snapshot`."
            )
        if wanted not in ("latest", snapshot.info.date) or snapshot.info.configured_main_page != self.config.main_page:
            raise WikiAttentionError(
                f"the stored snapshot, of {snapshot.info.date}, is not the one that the config's dump_date and "
                "main_page ask for. Make that one with `wiki-attention snapshot`."
            )
        return CurrentSnapshot(snapshot, self.views, self.cache, self.resources.workers)

    @cached_property
    def has_snapshot(self) -> bool:
        return "snapshot" in vars(self) or self.snapshots.current() is not None

    @cached_property
    def exclusions(self) -> Exclusions:
        return Exclusions.find(self.snapshot, self.config.project, excluded_titles(self.config.themes))

    def label(self, month: Month) -> str:
        """Label a month's caches. Trying a theme file that excludes a redirect must not evict the config's own."""
        return f"{self.views.selection}{'+excluding' * bool(self.exclusions.redirects)}.{month}"

    def articles_entry(self, month: Month) -> Entry:
        """Name the cache of a month's views by page."""
        if month not in self._articles:
            snapshot, excluded = self.snapshot, sorted(self.exclusions.redirects)
            files = [file.key for file in self.views.files_for(month.days)]
            inputs = snapshot.key, files, snapshot.files_behind(month), excluded
            self._articles[month] = self.cache.entry("articles", self.label(month), *inputs)
        return self._articles[month]

    @cached_property
    def theme_file(self) -> ThemeFile:
        theme_file = ThemeFile(self.config.themes, self.config.project, self.config.method)
        if (theme_file.table or theme_file.own_examples) and self.snapshots.current() is None:
            read_themes(theme_file)  # A fault in the table should not wait for the first downloads.
        return theme_file

    @cached_property
    def weights_entry(self) -> Entry:
        snapshot, file = self.snapshot, self.theme_file
        # The hash covers the rules and every table of examples, but not all that the built-in theme file adds.
        inputs = snapshot.key, file.hash, file.built_in_themes, sorted(file.built_in_seeds)
        return self.cache.entry("weights", "themes", *inputs, keep=THEME_FILES_KEPT)

    @cached_property
    def weights(self) -> Weights:
        """Each article's share in each seed. New articles are in Other, unless the theme file excludes them."""
        snapshot = self.snapshot

        def fill(folder: Path) -> None:
            from wiki_attention.themes.build import build_weights

            memory_for_themes(snapshot.info.inputs, self.theme_file.method).require(self.resources)
            with self.reporter.task("Weighing articles", snapshot.first_new_article) as advance:
                # The snapshot is opened again, so that the tables that only the model reads are unmapped afterwards.
                build_weights(folder, self.theme_file, Snapshot(snapshot.folder), self.resources, advance)

        folder = self.weights_entry.folder(fill)
        new = (
            [each for each in self.exclusions.articles if each >= snapshot.first_new_article]
            if snapshot.new_articles
            else []
        )
        return Weights(folder, snapshot.new_articles, new)

    @property
    def is_synthetic(self) -> bool:
        return self.config.synthetic or holds_synthetic(self.root)

    @property
    def state(self) -> str:
        """Give a fingerprint of the primary data as it is on disk now. It looks at each file, and reads none."""
        found = []
        for path in sorted([*self.root.glob(f"snapshot/{self.config.wiki}/*.json"), *self.views.folder.rglob("[!.]*")]):
            with suppress(FileNotFoundError):
                status = path.stat()
                if stat.S_ISREG(status.st_mode):
                    found.append((path, status.st_size, status.st_mtime_ns))
        return fingerprint(found)

    def sweep(self) -> None:
        """Remove what killed processes left, and outdated caches. Only the holder of the lock may call this."""
        for folder in (self.root / "views", self.root / "snapshot", self.config.paths.processed):
            sweep_unfinished(folder)
        for folder in (self.root, self.config.downloads, self.config.paths.wikidumps):
            for draft in list(folder.glob(f".*{UNFINISHED}")):
                remove(draft)
        self.cache.sweep()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock however the process ends."""
        from filelock import FileLock, Timeout

        self.config.require_store()
        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / "run.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise WikiAttentionError(f"another wiki-attention run is using {self.root}. Wait for it to end.") from None
        try:
            self.sweep()
            yield
        finally:
            lock.release()
