"""Making a snapshot from the SQL dumps, each read once."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from wiki_attention.base.wikis import language_of
from wiki_attention.formats.namespaces import Namespaces, read_siteinfo
from wiki_attention.ingest.snapshot_build.categories import build_categories
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.links import PageLinks
from wiki_attention.ingest.snapshot_build.pages import MainPage, build_pages
from wiki_attention.ingest.snapshot_build.properties import read_properties
from wiki_attention.ingest.snapshot_build.texts import save_descriptions, save_english_titles
from wiki_attention.store.snapshot_files import SnapshotInfo, finish_snapshot


def build_snapshot(
    folder: Path,
    dumps: Dumps,
    siteinfo: Path | None,
    *,
    wiki: str,
    date: str,
    inputs: list[dict[str, Any]],
    main_page: str | None,
) -> None:
    """Write a snapshot into a new folder. Without `siteinfo`, the namespaces are English Wikipedia's."""
    folder.mkdir()
    needs_targets = dumps.page_links_by_id() | (not dumps.links_by_name())
    if not needs_targets and "linktarget" in dumps.tables:
        dumps.advance(dumps.tables["linktarget"].path.stat().st_size)  # It will not be read.
    language = language_of(wiki)
    namespaces = read_siteinfo(siteinfo, language) if siteinfo else Namespaces(language=language)
    properties = read_properties(folder, dumps)
    main = MainPage.choose(main_page, properties, namespaces)
    pages = build_pages(folder, dumps, properties, namespaces, main)
    links = PageLinks(dumps, pages)
    counts = pages.counts | build_categories(folder, dumps, properties, pages, links.note_targets)
    counts |= links.save(folder)
    counts |= save_descriptions(folder, pages.article_ids) | save_english_titles(folder, dumps, pages)
    counts |= {f"rows_in_{table}": dump.rows_read for table, dump in dumps.tables.items() if dump.rows_read}
    finish_snapshot(
        folder, SnapshotInfo(wiki, date, inputs, main_page, main.title, main.page_id, asdict(namespaces), counts)
    )
