"""The most read articles and the stories of a day, week or month, as a report that can be posted unchanged."""

from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from wiki_attention.base.arguments import PathLike, at_least
from wiki_attention.base.atomic import is_stream, output_file
from wiki_attention.base.dates import Period, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.retry import retry_if_store_changes
from wiki_attention.counts.days import period_days
from wiki_attention.counts.wiki import Wiki
from wiki_attention.publish.digest.document import Document
from wiki_attention.publish.digest.html import html
from wiki_attention.publish.digest.markdown import markdown
from wiki_attention.publish.digest.most_read import MutableTranscript, most_read
from wiki_attention.publish.digest.report import Origin, Report
from wiki_attention.publish.digest.wikitext import wikitext
from wiki_attention.publish.question import open_wikis
from wiki_attention.publish.records import check_writable
from wiki_attention.statistics.baselines import WEEKS
from wiki_attention.store.protected import check_outputs
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.exclusions import excluded_titles
from wiki_attention.workspace import Workspace

_WRITERS = {
    **dict.fromkeys((".md", ".markdown", ".txt", ""), markdown),
    **dict.fromkeys((".html", ".htm"), html),
    **dict.fromkeys((".wiki", ".wikitext", ".mediawiki"), wikitext),
}


def digest(workspace: Workspace, period: Period, *, n: int, out: PathLike | None, online: bool) -> str:
    """Give the digest of a period. If `out` is named, it is in the format of that ending, and is written there."""
    at_least(1, n=n)
    write = _writer_for(workspace, Path(out)) if out else markdown
    text = write(retry_if_store_changes(lambda: _document(workspace, period, n, online)))
    if out:
        with output_file(Path(out)) as file:
            file.write(text.encode())
    return text


def _writer_for(workspace: Workspace, out: Path) -> Callable[[Document], str]:
    """Check the file before any work, and choose its writer."""
    if is_stream(out):
        return _WRITERS.get(out.suffix.lower(), markdown)
    check_outputs(workspace.config, [out])
    if out.suffix.lower() not in _WRITERS:
        raise UsageError(f"{out}: a digest is not written as {out.suffix}; end the name in .md, .html or .wiki")
    check_writable(out)
    return _WRITERS[out.suffix.lower()]


def _document(workspace: Workspace, period: Period, count: int, online: bool) -> Document:
    """Work out the digest on one view of the store."""
    transcript = MutableTranscript(workspace.reporter)
    workspace = Workspace(workspace.config, transcript)
    with closing(open_wikis(workspace, online=online)) as wikis:
        wiki = next(wikis)
        days, origin = period_days(wiki, period), Origin(is_online=True)
        if not online:
            _require_stored(wiki, days)
            origin = Origin(False, workspace.is_synthetic, bool(excluded_titles(workspace.config.themes)))
        return Report(wiki, most_read(wiki, days, transcript, online=online), count, origin).document()


def _require_stored(wiki: Wiki, days: list[date]) -> None:
    """Refuse days without counts, and say how to read them with the weeks that their baselines need."""
    if wiki.views.with_status(DayStatus.MISSING, days) == days:
        raise UsageError(
            f"{wiki.lack(describe_days(days), days[0])}. Read them with `wiki-attention run "
            f"--start {days[0] - timedelta(weeks=WEEKS)} --end {days[-1]}`, or ask for `digest latest`."
        )
