"""`redirects`: the page and redirect tables to plain lists of titles."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, text_buffers
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.resources import Resources, ordered_map
from wiki_attention.formats.namespaces import ARTICLE_NAMESPACE
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.redirects import DEAD_END, LOOP, Redirects
from wiki_attention.older_tools.job import LOGGER, WHOLE_MACHINE, PathLike, output_stream, require_file
from wiki_attention.store.lookups import NOT_FOUND, IdMap

_PAGES = pa.schema({"page_id": pa.uint32(), "title": pa.string(), "is_redirect": pa.bool_()})
_BATCH_LINES = 2**18
_NAMED_LOOPS = 20


def write_redirects(
    page: PathLike,
    redirect: PathLike,
    out: PathLike = ".",
    *,
    reporter: Reporter = LOGGER,
    resources: Resources = WHOLE_MACHINE,
) -> dict[str, int]:
    """Put every title of the article namespace in one of three files in `out`, and return their line counts."""
    files = {"page": require_file(page), "redirect": require_file(redirect)}
    with reporter.task("Reading pages", sum(path.stat().st_size for path in files.values())) as advance:
        pages, ends = _read(Dumps(files, resources.workers, advance))
    sources, articles = pages.filter(pages["is_redirect"]), pages.filter(pc.invert(pages["is_redirect"]))
    del pages
    rows = IdMap.empty()
    rows[numbers(articles["page_id"])] = np.arange(len(articles))
    targets = rows[ends.clip(min=0)]
    is_resolved = targets != NOT_FOUND
    causes = np.select([ends == LOOP, ends == DEAD_END], [0, 1], 2)[~is_resolved]
    lists = {
        "redirects.txt": [sources["title"].filter(is_resolved), articles["title"].take(targets[is_resolved])],
        "non_redirects.txt": [articles["title"]],
        "unresolved_redirects.txt": [
            sources["title"].filter(~is_resolved),
            pa.array(["loop", "dead_end", "other_namespace"]).take(causes),
        ],
    }
    list(ordered_map(lambda name: _write_sorted(Path(out, name), lists[name]), lists, resources.workers))

    if loops := sorted(sources["title"].filter(ends == LOOP).to_pylist()):
        named = " ".join(loops[:_NAMED_LOOPS]) + " ..." * (len(loops) > _NAMED_LOOPS)
        reporter.warn(f"redirects that run into a loop ({len(loops):,}): {named}")
    counts = {name: len(columns[0]) for name, columns in lists.items()}
    reporter.note(f"Wrote to {out}: " + ", ".join(f"{name} ({count:,})" for name, count in counts.items()))
    return counts


def _read(dumps: Dumps) -> tuple[pa.Table, Array]:
    """The pages of the article namespace, and for each of its redirects the id at the end of the chain."""
    redirects = Redirects(dumps)

    def pick(rows: SqlRows) -> tuple[Array, pa.RecordBatch]:
        page_ids, namespaces = rows.ids("page_id"), rows.numbers("page_namespace")
        redirects.note_pages(page_ids, rows.keys("page_title", namespaces=namespaces))
        is_redirect, kept = rows.numbers("page_is_redirect") == 1, np.flatnonzero(namespaces == ARTICLE_NAMESPACE)
        columns = [page_ids[kept].astype(np.uint32), rows.strings("page_title", kept), is_redirect[kept]]
        return page_ids[is_redirect].astype(np.uint32), pa.record_batch(columns, _PAGES)

    picked = list(dumps.scan("page", pick, ("page_id", "page_namespace", "page_is_redirect"), ("page_title",)))
    redirect_ids = np.sort(np.concatenate([ids for ids, _ in picked]))
    pages = pa.Table.from_batches([batch for _, batch in picked]).combine_chunks()
    of_articles = numbers(pages["page_id"].filter(pages["is_redirect"]))
    return pages, redirects.chain_ends(redirect_ids)[np.searchsorted(redirect_ids, of_articles)]


def _write_sorted(path: Path, columns: list[pa.ChunkedArray]) -> None:
    order = pc.sort_indices(columns[0])
    with output_stream(path) as stream:
        for start in range(0, len(order), _BATCH_LINES):
            lines = pc.binary_join_element_wise(
                *(each.take(order[start : start + _BATCH_LINES]) for each in columns), " "
            )
            text, offsets = text_buffers(pc.binary_join_element_wise(lines, "\n", ""))
            stream.write(text[: offsets[-1]].data)
