"""The language editions that an online answer covers. They share one client, as they share one rate limit."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import date

from wiki_attention.base.dates import today
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.counts.days import latest_day
from wiki_attention.counts.online.finder import Found
from wiki_attention.counts.online.languages import linked_titles, named_editions
from wiki_attention.counts.online.loaded_days import NoCountsError
from wiki_attention.counts.online.page_counts import describe_job
from wiki_attention.counts.online.wiki import OnlineWiki
from wiki_attention.counts.pages.request import ChosenPages, PageRequest
from wiki_attention.counts.pages.selection import some_of
from wiki_attention.sources import api_pace
from wiki_attention.sources.api_client import ApiClient
from wiki_attention.workspace import Workspace

_REDIRECT_RULE = "views of today's redirects and of former titles, by the wiki's log of moves, are folded in"
_REQUESTS_AN_EDITION = 2  # Its totals and its titles.


class OnlineEditions:
    """It has the methods of `StoredEdition`. The config's own wiki comes first."""

    def __init__(self, workspace: Workspace, languages: list[str]) -> None:
        self._workspace, self._home, self._has_several = workspace, workspace.config.project, bool(languages)
        self._projects = named_editions(languages, self._home) if languages else [self._home]
        self._client = ApiClient(workspace.config, workspace.reporter)
        self._reporter = _WithoutRepeats(workspace.reporter)
        self._opened: dict[str, OnlineWiki] = {}
        workspace.reporter.record(api=workspace.config.api.pageviews, redirect_rule=_REDIRECT_RULE)

    def close(self) -> None:
        if self._has_several:
            self._workspace.reporter.record(editions=list(self._opened))
        self._client.close()

    def latest(self) -> date:
        return latest_day(self._open(self._home, today()))

    def wikis(self, until: date) -> Iterator[tuple[OnlineWiki, str | None]]:
        if self._projects is None:
            raise UsageError("`all` means every edition that has the pages asked for; here, name languages: de,fr")
        wikis = [self._open(project, until) for project in self._projects]
        return ((wiki, wiki.project if self._has_several else None) for wiki in wikis)

    def pages(self, request: PageRequest, until: date) -> Iterator[tuple[OnlineWiki, ChosenPages]]:
        for project in self._projects or ():
            self._open(project, until)  # A wrong code should not wait for the first edition's pages.
        home = self._open(self._home, until)
        chosen = request.resolve(home)
        if not self._has_several:
            yield home, chosen
            return
        chosen = chosen._replace(project=self._home, subjects=chosen.selection.titles)
        pages = [home.finder.pages[title] for title in dict.fromkeys(chosen.selection.pages) if title]
        linked = linked_titles(pages, self._home)
        others = sorted(linked) if self._projects is None else self._projects[1:]
        requests = sum(_REQUESTS_AN_EDITION + len(linked.get(project, ())) for project in others)
        if requests > api_pace.REQUESTS_PER_MINUTE:
            self._reporter.note(
                f"Before their redirects, and unless cached, {len(others)} other editions need {describe_job(requests)}"
            )
        yield home, chosen
        for project in others:
            try:
                wiki = self._open(project, until)
            except NoCountsError:
                self._reporter.warn(f"{project} is left out: the pageviews API has no counts of it")
                continue
            yield wiki, self._translate(chosen, wiki, linked.get(project, {}))

    def _translate(self, chosen: ChosenPages, wiki: OnlineWiki, titles: dict[str, str]) -> ChosenPages:
        """Give another edition's pages. A subject that it lacks is `unknown` there, or left out under `all`."""
        found, selection = wiki.finder.find(titles.values()), chosen.selection
        rows = [row for row, page in enumerate(selection.pages) if self._projects or page in titles]
        subjects = [selection.titles[row] for row in rows]
        pages = [
            found[titles[page]] if page in titles else Found(selection.titles[row], fault="unknown")
            for row in rows
            for page in [selection.pages[row] or ""]
        ]
        if lacking := [subject for subject, each in zip(subjects, pages, strict=True) if each.fault]:
            wiki.reporter.warn(f"{wiki.project} has no article on: {some_of(lacking)}")
        if led := [
            f"{each.title} -> {each.page.title}" for each in pages if each.page and each.page.title != each.title
        ]:
            wiki.reporter.warn(f"{wiki.project} has only a redirect, given its target's views: {some_of(led)}")
        entries = [chosen.entries[row] for row in rows]
        return ChosenPages(entries, wiki.finder.selection(pages), {}, wiki.project, subjects)

    def _open(self, project: str, until: date) -> OnlineWiki:
        if project not in self._opened:
            linked = self._has_several and project == self._home
            self._opened[project] = OnlineWiki(
                self._client, self._workspace, self._reporter, project, until, linked=linked
            )
        return self._opened[project]


class _WithoutRepeats(Reporter):
    """Passes each message on once, however many editions it holds for, and the facts of the first edition."""

    def __init__(self, listener: Reporter) -> None:
        self._listener = listener
        self._passed: set[str] = set()

    def note(self, message: str) -> None:
        if self._is_new(message):
            self._listener.note(message)

    def warn(self, message: str) -> None:
        if self._is_new(message):
            self._listener.warn(message)

    def record(self, **facts: object) -> None:
        self._listener.record(**{name: fact for name, fact in facts.items() if self._is_new(name)})

    def task(self, description: str, total: float) -> AbstractContextManager[Advance]:  # type: ignore[override]
        return self._listener.task(description, total)

    def _is_new(self, text: str) -> bool:
        is_new = text not in self._passed
        self._passed.add(text)
        return is_new
