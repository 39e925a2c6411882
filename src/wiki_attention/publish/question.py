"""One question to a project, from its arguments to its table, provenance record and chart."""

import glob
import json
import re
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa

from wiki_attention.base.atomic import is_stream
from wiki_attention.base.errors import UsageError
from wiki_attention.base.memory import memory_for_answer
from wiki_attention.base.reporter import Transcript
from wiki_attention.base.retry import retry_if_store_changes
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.caveats import report_caveats
from wiki_attention.counts.columns import stacked
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.wiki import Wiki
from wiki_attention.publish.charts.options import chart_options
from wiki_attention.publish.charts.stories import timeline_stories
from wiki_attention.publish.declared import Declared
from wiki_attention.publish.records import Record, check_writable, plain_arguments, record_path
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.workspace import Workspace


class Question:
    """A call of an answer. Making one checks its outputs, before any work. `out` is the table's file, if it has one."""

    def __init__(
        self, workspace: Workspace, answer: Declared, arguments: dict[str, Any], out: Path | None = None
    ) -> None:
        self._workspace, self._answer, self._arguments, self._out = workspace, answer, dict(arguments), out
        drawn = {name: self._arguments.pop(name) for name in answer.chart_keywords}
        self._chart, self._own = chart_options(self._arguments, **drawn), answer.own_arguments(arguments)
        self._files = {
            name: Path(each)
            for name, each in self._arguments.items()
            if isinstance(each, Path) or (isinstance(each, str) and answer.options[name].is_file)
        }
        if named := [path for path in (out, self._chart and self._chart.path) if path and not is_stream(path)]:
            from wiki_attention.store.protected import check_outputs

            outputs = [*named, *map(record_path, named)]
            for path in outputs:
                check_writable(path)
            check_outputs(
                workspace.config, outputs, [*self._files.values(), *_files_in_query(arguments.get("query", ""))]
            )

    def ask(self, *, recorded: bool = True, cell_bytes: int = 0) -> tuple[pa.Table, Record]:
        """Give the table and its record, and draw the chart if one was asked for.

        The record is empty unless it is to be `recorded`, or a file needs it. The caller needs `cell_bytes` of memory
        for each cell of the table.
        """
        table, record = retry_if_store_changes(lambda: self._ask(recorded or bool(self._out or self._chart)))
        if cell_bytes:
            tables = table.nbytes + len(table) * table.num_columns * cell_bytes
            memory_for_answer(0, 0, tables).require(self._workspace.resources)
        if self._chart:
            from wiki_attention.publish.charts.drawing import draw_chart

            draw_chart(table, record, self._chart, self._workspace.reporter)
        return table, record

    def _ask(self, recorded: bool) -> tuple[pa.Table, Record]:
        """Work out the table and its record on one view of the store."""
        transcript, answers, stories = Transcript(self._workspace.reporter), list[tuple[Wiki, Answer]](), {}
        workspace, is_online = Workspace(self._workspace.config, transcript), self._arguments.get("online", False)
        if workspace.is_synthetic and not is_online:
            transcript.warn("this data is synthetic, and says nothing about Wikipedia")
        options = {name: each for name, each in self._arguments.items() if name in ("languages", "redirects")}
        has_pages = any(each for each in self._own.values() if isinstance(each, Pages))
        with closing(open_wikis(workspace, online=is_online, has_pages=has_pages, **options)) as wikis:
            for wiki in wikis:
                answers.append((wiki, self._answer.function(wiki, **self._own)))
                report_caveats(*answers[-1])
                if self._chart and self._chart.stories:
                    stories["stories"] = timeline_stories(*answers[-1])
        table = stacked([_with_project(wiki, answer.table) for wiki, answer in answers])
        if len(answers) > 1:
            table = answers[0][1].across_editions(table, [answer for _, answer in answers], transcript)
        if not recorded:
            return table, {}
        from wiki_attention.publish.provenance import answer_provenance

        record = {
            "command": self._answer.name,
            "arguments": plain_arguments(self._arguments | self._files),
            "messages": transcript.messages,
            **stories,
            **answer_provenance(workspace, answers, quick=not self._out),
        }
        return table, json.loads(json.dumps(record, default=str))


def open_wikis(
    workspace: Workspace,
    *,
    online: bool,
    languages: Sequence[str] = (),
    has_pages: bool = False,
    redirects: bool = True,
) -> Generator[Wiki, None, None]:
    """Yield the wikis that a question is about: the store's, or the editions online. Close it when done."""
    if online:
        from wiki_attention.online.editions import online_editions

        yield from online_editions(workspace, languages, has_pages=has_pages, redirects=redirects)
    elif languages:
        raise UsageError("other languages come from Wikimedia's web APIs: add --online, or `online=True` in Python")
    elif not redirects:
        raise UsageError("--no-redirects saves requests, so it goes with --online; a store always counts redirects")
    else:
        yield StoredWiki(workspace)


def _with_project(wiki: Wiki, table: pa.Table) -> pa.Table:
    """Add the column `project` to one edition's table, if the answer has several."""
    if not wiki.is_one_of_several or "project" in table.column_names or not table.num_columns:
        return table
    return table.append_column("project", pa.array([wiki.project] * len(table), pa.string()))


def _files_in_query(query: str) -> list[Path]:
    """Find the files that SQL may read: any quoted text could name some."""
    quoted = re.findall(r"""['"]([^'"\n]{1,1000})['"]""", query)
    return [Path(name) for text in quoted for name in glob.glob(text)]  # noqa: PTH207
