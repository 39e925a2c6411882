"""The resident memory that the stages need, from the sizes of their inputs, and the threads that fit in `--memory`.

The figures are peaks measured on a synthetic English Wikipedia, rounded up.
"""

from dataclasses import replace

from wiki_attention.base.resources import Resources
from wiki_attention.sources.sql_runs import SqlRun
from wiki_attention.sources.view_files import ViewDump

_MB = 10**6
_LIBRARIES = 170 * _MB
# One thread's buffers grow with a file until they are full.
_BUFFERS_PER_BYTE = 40
_BUFFERS, _BUFFERS_WITHOUT_IDS, _BUFFERS_FOR_HOURS = 260 * _MB, 390 * _MB, 400 * _MB
_FOOTER_PER_BYTE_WITHOUT_IDS = 0.15
_EACH_FURTHER_THREAD = 200 * _MB
_SQL_BUFFERS, _TABLES_PER_GZIP_BYTE, _GZIP_RATIO = 180 * _MB, 0.2, 4


def memory_for_snapshot(run: SqlRun) -> int:
    """Estimate the memory for a snapshot, whose tables are built whole. Few rows of `langlinks` are kept."""
    files = (file for table, file in run.files.items() if table != "langlinks")
    size = sum(file.size / (1 if file.path.endswith(".gz") else _GZIP_RATIO) for file in files)
    return round(_one_thread(size, _SQL_BUFFERS) + size * _TABLES_PER_GZIP_BYTE)


def memory_for_dump(dump: ViewDump, wiki_bytes: float) -> int:
    """Estimate the memory in which one thread reads a view file, of which `wiki_bytes` are the wiki's."""
    if dump.has_ids:
        return _one_thread(wiki_bytes, _BUFFERS)
    return _one_thread(wiki_bytes, _BUFFERS_WITHOUT_IDS) + round(wiki_bytes * _FOOTER_PER_BYTE_WITHOUT_IDS)


def memory_for_hours(largest_file_bytes: int) -> int:
    """Estimate the memory in which one thread reads hourly files."""
    return _one_thread(largest_file_bytes, _BUFFERS_FOR_HOURS)


def memory_for_merge(stored_bytes: int) -> int:
    """Estimate the memory in which one thread merges a month's stored files."""
    return _one_thread(stored_bytes, _BUFFERS)


def fit_threads(resources: Resources, for_one_thread: int) -> Resources:
    """Limit the threads to those that fit in memory."""
    each = max(_EACH_FURTHER_THREAD, (for_one_thread - _LIBRARIES) // 2)
    return replace(resources, threads=min(resources.workers, 1 + max(0, resources.memory - for_one_thread) // each))


def _one_thread(size: float, full_buffers: int) -> int:
    return _LIBRARIES + round(min(full_buffers, size * _BUFFERS_PER_BYTE))
