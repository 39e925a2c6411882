"""The resident memory that the stages need, from the sizes of their inputs, and the threads that fit in `--memory`.

The figures are peaks measured on a synthetic English Wikipedia, rounded up.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.resources import Resources
from wiki_attention.base.wording import counted

_MB = 10**6
_LIBRARIES, _EACH_FURTHER_THREAD, _EACH_WRITING_THREAD = 170 * _MB, 220 * _MB, 120 * _MB
_BYTES_A_RANKED_ARTICLE, _BYTES_A_SEARCHED_WEIGHT, _BYTES_AN_AUDITED_WEIGHT = 110, 6, 15
_BYTES_A_RANKED_ROW, _BYTES_A_NAMED_PAGE = 500, 2000
_ARTICLES_MAPPED_WITH_A_PAGE, _BYTES_A_MAPPED_ARTICLE = 20_000, 170
_FITTING_LIBRARIES, _BYTES_A_FITTED_ARTICLE, _BYTES_A_FITTED_NAME = 180 * _MB, 5000, 1500
_THEME_BYTES_A_CATEGORY, _THEME_BYTES_A_FITTED_ARTICLE = 4, 50
_COMPILED_CODE, _BYTES_A_TOP_PAGE = 20 * _MB, 110
_GZIP_RATIO = 4
_LOOKUPS_PER_LINK_BYTE = 0.11


class Need(NamedTuple):
    """The least memory in which a stage works, which is on one thread."""

    bytes: int
    stage: str

    def shortage(self, resources: Resources) -> str | None:
        """Say that `--memory` is too small, if it is."""
        if self.bytes <= resources.memory:
            return None
        return (
            f"not enough memory: {self.stage} needs about {self.bytes / _MB:,.0f} MB, and --memory allows "
            f"{resources.memory / _MB:,.0f} MB. Pass --memory {math.ceil(self.bytes / _MB / 100) * 100}MB or more."
        )

    def require(self, resources: Resources) -> None:
        if shortage := self.shortage(resources):
            raise WikiAttentionError(f"{shortage} Nothing was started.")

    def on_threads(self, resources: Resources) -> int:
        """Give the bytes that it takes on as many threads as fit."""
        return self.bytes + (self.fit_threads(resources).threads - 1) * _EACH_FURTHER_THREAD

    @property
    def beside_another(self) -> int:
        """The bytes that it adds to another stage in the same process."""
        return self.bytes - _LIBRARIES

    def fit_threads(self, resources: Resources) -> Resources:
        """Limit the threads to those that fit in memory."""
        further = max(0, resources.memory - self.bytes) // _EACH_FURTHER_THREAD
        return replace(resources, threads=min(resources.workers, 1 + further))


class _Growth(NamedTuple):
    """How a stage's memory grows with each byte of input: buffers until they are full, and tables without limit."""

    stage: str
    buffers_per_byte: float
    full_buffers: int
    tables_per_byte: float = 0

    def at(self, size: float) -> Need:
        buffers = min(self.full_buffers, size * self.buffers_per_byte)
        return Need(round(_LIBRARIES + buffers + size * self.tables_per_byte), self.stage)


_SNAPSHOT = _Growth("the snapshot", 4, 290 * _MB, 0.19)
_THEMES_AND_EXPORTS = _Growth("theming the views", 4, 500 * _MB, 0.25)
_THEMES_WITH_MODEL = _THEMES_AND_EXPORTS._replace(full_buffers=1000 * _MB)
_FOLDING = _SNAPSHOT._replace(stage="summing the views by article")
_DUMP = _Growth("reading the view files", 40, 300 * _MB)
_DUMP_WITHOUT_IDS = _Growth("reading the view files", 40, 420 * _MB, 0.15)
_HOURS = _Growth("reading the hourly files", 10, 400 * _MB)


def memory_for_snapshot(sql_inputs: list[dict[str, Any]]) -> Need:
    links = sum(_gzip_size(file) for file in sql_inputs if "-pagelinks." in file["path"])
    need = _SNAPSHOT.at(_gzip_bytes(sql_inputs))
    return need._replace(bytes=need.bytes + round(links * _LOOKUPS_PER_LINK_BYTE))


def memory_for_themes(sql_inputs: list[dict[str, Any]], method: str) -> Need:
    """Estimate the memory for the weights and the exports, from the dumps that the snapshot is made of."""
    return (_THEMES_WITH_MODEL if method == "examples" else _THEMES_AND_EXPORTS).at(_gzip_bytes(sql_inputs))


def memory_for_fit(sql_inputs: list[dict[str, Any]], categories: int, themes: int, articles: int, names: int) -> Need:
    """Estimate the memory for fitting so many themes on so many articles and bare names, and scoring the categories."""
    fitting = _FITTING_LIBRARIES + articles * _BYTES_A_FITTED_ARTICLE + names * _BYTES_A_FITTED_NAME
    scores = themes * (categories * _THEME_BYTES_A_CATEGORY + articles * _THEME_BYTES_A_FITTED_ARTICLE)
    return Need(_SNAPSHOT.at(_gzip_bytes(sql_inputs)).bytes + fitting + scores, f"learning {counted(themes, 'theme')}")


def memory_for_exports(sql_inputs: list[dict[str, Any]], themes: int, top_pages: int) -> Need:
    """Estimate the memory for exports that hold so many top pages at once."""
    ranking = _COMPILED_CODE + top_pages * _BYTES_A_TOP_PAGE
    return Need(memory_for_themes(sql_inputs, "walk").bytes + ranking, f"exporting {counted(themes, 'theme')}")


def memory_for_folding(sql_inputs: list[dict[str, Any]]) -> Need:
    """Estimate the memory for summing a month's rows by article. Most of it is the snapshot's mapped tables."""
    return _FOLDING.at(_gzip_bytes(sql_inputs))


def memory_for_ranking(articles: int, weights: int = 0, rows: int = 0) -> Need:
    """Estimate the memory for an answer that weighs every article, searches so many weights and lists so many rows."""
    tables = articles * _BYTES_A_RANKED_ARTICLE + weights * _BYTES_A_SEARCHED_WEIGHT + rows * _BYTES_A_RANKED_ROW
    return Need(_LIBRARIES + tables, "weighing every article")


def memory_for_answer(pages: int, articles: int, tables: int) -> Need:
    """Estimate the memory for an answer about so many of a wiki's `articles`, whose own `tables` take so many bytes."""
    mapped = min(articles, pages * _ARTICLES_MAPPED_WITH_A_PAGE) * _BYTES_A_MAPPED_ARTICLE
    return Need(_LIBRARIES + mapped + pages * _BYTES_A_NAMED_PAGE + tables, "this answer")


def memory_for_audit(sql_inputs: list[dict[str, Any]], weights: int) -> Need:
    """Estimate the memory for an audit of so many weights, which walks the categories again."""
    return Need(_SNAPSHOT.at(_gzip_bytes(sql_inputs)).bytes + weights * _BYTES_AN_AUDITED_WEIGHT, "the audit")


def memory_for_dump(wiki_bytes: float, *, has_ids: bool) -> Need:
    """Estimate the memory for a view file, of which `wiki_bytes` are the wiki's."""
    return (_DUMP if has_ids else _DUMP_WITHOUT_IDS).at(wiki_bytes)


def memory_for_writing(resources: Resources) -> int:
    """Estimate the bytes that writing a month adds to the reading of the next."""
    return _EACH_WRITING_THREAD * (resources.workers + 1)


def memory_for_merge(stored_bytes: int) -> Need:
    return _DUMP.at(stored_bytes)


def memory_for_hours(largest_file_bytes: int) -> Need:
    return _HOURS.at(largest_file_bytes)


def _gzip_bytes(sql_inputs: list[dict[str, Any]]) -> float:
    """Add up the sizes of SQL dumps as if compressed. `langlinks` and `pagelinks` are not held in memory."""
    kept = (file for file in sql_inputs if "-langlinks." not in file["path"] and "-pagelinks." not in file["path"])
    return sum(map(_gzip_size, kept))


def _gzip_size(file: dict[str, Any]) -> float:
    return file["size"] / (1 if file["path"].endswith(".gz") else _GZIP_RATIO)
