"""What every group of `Project` methods stands on."""

from pathlib import Path
from typing import Any

from wiki_attention.base.reporter import Reporter
from wiki_attention.config import Config, load_config
from wiki_attention.workspace import Workspace

PathLike = str | Path


class ProjectBase:
    def __init__(
        self,
        config: PathLike | None = None,
        data: PathLike | None = None,
        *,
        reporter: Reporter | None = None,
        **settings: Any,
    ) -> None:
        """Open a config file: by default `config.yaml`, else `config/config.yaml`.

        `data` puts `raw/`, `intermediate/` and `processed/` under that folder. `settings` override the
        file's keys, as in `Project(threads=4, pageviews={"agent": "automated"})`.
        """
        self.config: Config = load_config(Path(config) if config else None, Path(data) if data else None, **settings)
        self.reporter = reporter or Reporter()

    def workspace(self) -> Workspace:
        """The stored data as it is now."""
        return Workspace(self.config, self.reporter)
