"""`redirects`: the page and redirect tables to plain lists of titles."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.arrays import Array, numbers, text_buffers
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.resources import Resources, ordered_map
from wiki_attention.formats.namespaces import Namespaces, read_siteinfo
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.redirects import DEAD_END, LOOP, Redirects
from wiki_attention.older_tools.job import LOGGER, WHOLE_MACHINE, check_output, output_stream, require_file
from wiki_attention.store.lookups import NOT_FOUND, IdMap

_PAGES = pa.schema({"page_id": pa.uint32(), "title": pa.string(), "is_redirect": pa.bool_(), "is_foreign": pa.bool_()})
_LISTS = ("redirects.txt", "non_redirects.txt", "unresolved_redirects.txt")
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
    """Put every title of an article or a redirect in one of three files in `out`, and return their line counts.

    Other namespaces are named by the run's siteinfo, if that lies beside the page dump.
    """
    files = {"page": require_file(page), "redirect": require_file(redirect)}
    for name in _LISTS:
        check_output(Path(out, name), page, redirect)
    siteinfo = files["page"].with_name(files["page"].name.rpartition("page.sql")[0] + "siteinfo-namespaces.json.gz")
    namespaces = read_siteinfo(siteinfo) if siteinfo.is_file() else None
    with reporter.task("Reading pages", sum(path.stat().st_size for path in files.values())) as advance:
        pages, ends = _read(Dumps(files, resources.workers, advance), namespaces or Namespaces())
    sources, articles = pages.filter(pages["is_redirect"]), pages.filter(pc.invert(pages["is_redirect"]))
    del pages
    rows = IdMap.empty()
    rows[numbers(articles["page_id"])] = np.arange(len(articles))
    targets = rows[ends.clip(min=0)]
    is_resolved = targets != NOT_FOUND
    is_foreign = sources["is_foreign"].to_numpy()  # From a namespace that holds no articles.
    if not namespaces and (count := np.count_nonzero(is_resolved & is_foreign)):
        reporter.warn(f"redirects to articles from other namespaces are left out ({count:,}): {siteinfo} names those")
        is_resolved &= ~is_foreign
    is_unresolved = ~is_resolved & ~is_foreign
    causes = np.select([ends == LOOP, ends == DEAD_END], [0, 1], 2)[is_unresolved]
    contents = (
        [sources["title"].filter(is_resolved), articles["title"].take(targets[is_resolved])],
        [articles["title"]],
        [sources["title"].filter(is_unresolved), pa.array(["loop", "dead_end", "other_namespace"]).take(causes)],
    )
    lists = dict(zip(_LISTS, contents, strict=True))
    list(ordered_map(lambda name: _write_sorted(Path(out, name), lists[name]), lists, resources.workers))

    if loops := sorted(sources["title"].filter(is_unresolved & (ends == LOOP)).to_pylist()):
        named = " ".join(loops[:_NAMED_LOOPS]) + " ..." * (len(loops) > _NAMED_LOOPS)
        reporter.warn(f"redirects that run into a loop ({len(loops):,}): {named}")
    counts = {name: len(columns[0]) for name, columns in lists.items()}
    reporter.note(f"Wrote to {out}: " + ", ".join(f"{name} ({count:,})" for name, count in counts.items()))
    return counts


def _read(dumps: Dumps, wiki: Namespaces) -> tuple[pa.Table, Array]:
    """Read the articles and all redirects, and for each redirect the id at the end of its chain."""
    redirects = Redirects(dumps)

    def pick(rows: SqlRows) -> tuple[Array, pa.RecordBatch]:
        page_ids, namespaces = rows.ids("page_id"), rows.numbers("page_namespace")
        redirects.note_pages(page_ids, rows.keys("page_title", namespaces=namespaces))
        is_redirect, is_foreign = rows.numbers("page_is_redirect") == 1, ~np.isin(namespaces, wiki.article_numbers)
        kept = np.flatnonzero(is_redirect | ~is_foreign)
        titles = wiki.full_titles(namespaces[kept], rows.strings("page_title", kept))
        columns = [page_ids[kept].astype(np.uint32), titles, is_redirect[kept], is_foreign[kept]]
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
