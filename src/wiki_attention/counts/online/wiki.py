"""One wiki as the web APIs show it."""

from datetime import date

from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.online.finder import OnlineFinder
from wiki_attention.counts.online.loaded_days import LoadedDays
from wiki_attention.counts.online.replies import Replies
from wiki_attention.sources.api_client import ApiClient
from wiki_attention.store.replies import ReplyStore
from wiki_attention.workspace import Workspace


class OnlineWiki:
    """It stands where a `Workspace` does, for a question about days up to `until`."""

    def __init__(
        self, client: ApiClient, workspace: Workspace, reporter: Reporter, project: str, until: date, *, linked: bool
    ) -> None:
        self.project, self.reporter = project, reporter
        self.replies = Replies(client, ReplyStore(workspace.root), self.reporter, project)
        self.views = LoadedDays(self.replies, workspace.config.pageviews, until)
        self.finder = OnlineFinder(self.replies, self.views, self.reporter, linked=linked)
