"""The language editions that an online answer covers. They share one client, as they share one rate limit."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import some_of
from wiki_attention.counts.pages import ChosenPages, Pages
from wiki_attention.counts.wiki import Wiki
from wiki_attention.online.finder import Found
from wiki_attention.online.languages import linked_titles, named_editions
from wiki_attention.online.loaded_days import NoCountsError
from wiki_attention.online.wiki import OnlineWiki
from wiki_attention.sources import api_pace
from wiki_attention.sources.api_client import ApiClient
from wiki_attention.workspace import Workspace

_REQUESTS_AN_EDITION = 4  # Its totals, its namespaces, its loaded days and its titles.


def online_editions(
    workspace: Workspace, languages: Sequence[str], *, has_pages: bool, redirects: bool = True
) -> Iterator[Wiki]:
    """Yield the config's own wiki, and once that has answered, the other editions of the same question."""
    project = workspace.config.project
    named = named_editions(languages, project) if languages else []
    if named is None and not has_pages:
        raise UsageError("`all` means every edition that has the pages asked for; here, name languages: de,fr")
    with closing(ApiClient(workspace.config, workspace.reporter)) as client:
        if not languages:
            yield OnlineWiki(client, workspace, project, redirects=redirects)
            return
        home = _HomeEdition(client, workspace, named and named[1:], redirects)
        yield home
        yield from home.others
        for project in sorted(home.linked) if named is None else ():
            try:
                (other := _OtherEdition(client, workspace, project, home)).expect(home.until)
            except NoCountsError:
                workspace.reporter.warn(f"{project} is left out: the pageviews API has no counts of it")
                continue
            yield other


class _HomeEdition(OnlineWiki):
    """The edition whose titles the user gave. `named` are the others, or None for all that have the pages."""

    def __init__(self, client: ApiClient, workspace: Workspace, named: list[str] | None, redirects: bool) -> None:
        super().__init__(client, workspace, workspace.config.project, is_one_of_several=True, redirects=redirects)
        self.named, self.until = named, date.min
        self.others = [_OtherEdition(client, workspace, project, self) for project in named or ()]

    def expect(self, until: date) -> None:
        self.until = max(self.until, until)
        super().expect(until)
        for other in self.others:  # A wrong code should not wait for this edition's pages.
            other.expect(until)

    def choose(self, pages: Pages) -> ChosenPages:
        chosen = super().choose(pages)
        self.chosen = chosen._replace(project=self.project, subjects=chosen.selection.titles)
        self.linked = linked_titles(
            [self.finder.pages[title] for title in dict.fromkeys(chosen.selection.pages) if title], self.project
        )
        others = self.linked if self.named is None else self.named
        requests = sum(_REQUESTS_AN_EDITION + len(self.linked.get(project, ())) for project in others)
        what = f"Before their redirects, and unless cached, {len(others)} other editions"
        api_pace.announce(self.reporter, what, requests)
        return self.chosen


class _OtherEdition(OnlineWiki):
    def __init__(self, client: ApiClient, workspace: Workspace, project: str, home: _HomeEdition) -> None:
        super().__init__(client, workspace, project, is_one_of_several=True, redirects=home.has_redirects)
        self._home = home

    def choose(self, pages: Pages) -> ChosenPages:
        """Give this edition's pages on the same subjects. One that it lacks is `unknown`, or left out under `all`."""
        chosen, titles = self._home.chosen, self._home.linked.get(self.project, {})
        found, selection = self.finder.find(titles.values()), chosen.selection
        rows = [row for row, page in enumerate(selection.pages) if self._home.named is not None or page in titles]
        subjects = [selection.titles[row] for row in rows]
        own = [
            found[title] if (title := titles.get(selection.pages[row] or "")) else Found(subject, fault="unknown")
            for row, subject in zip(rows, subjects, strict=True)
        ]
        if lacking := [subject for subject, each in zip(subjects, own, strict=True) if each.fault]:
            self.reporter.warn(f"{self.project} has no article on: {some_of(lacking)}")
        if led := [f"{each.title} -> {each.page.title}" for each in own if each.page and each.page.title != each.title]:
            self.reporter.warn(f"{self.project} has only a redirect, given its target's views: {some_of(led)}")
        method = [*chosen.method, "Their counterparts in other editions were found by the wiki's language links."]
        entries = [chosen.entries[row] for row in rows]
        return ChosenPages(entries, self.finder.selection(own), {}, method, self.project, subjects)
