"""The methods that show the dashboard."""

import time
from contextlib import suppress
from pathlib import Path

from wiki_attention.project.base import PathLike, ProjectBase


class DashboardMethods(ProjectBase):
    def serve(self, port: int | None = None, *, browser: bool = True) -> None:
        """Serve the dashboard to this computer until interrupted.

        Without a `port` it takes 8737, or any free one if that is in use. `browser` opens it there.
        """
        import webbrowser

        from wiki_attention.publish.dashboard.payloads import Payloads
        from wiki_attention.publish.dashboard.server import serving

        with serving(Payloads(self.workspace()), port) as address, suppress(KeyboardInterrupt):
            self.reporter.note(f"The dashboard is at {address} (Ctrl+C stops it).")
            if browser:
                webbrowser.open(address)
            while True:
                time.sleep(3600)

    def site(self, folder: PathLike) -> Path:
        """Write a static copy of the dashboard into `folder`, and return that."""
        from wiki_attention.publish.dashboard.site import write_site

        write_site(self.workspace(), Path(folder))
        return Path(folder)
