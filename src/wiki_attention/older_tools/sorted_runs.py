"""Combining count lines that do not fit in memory: sorted runs in temporary files, merged a few dozen at a time."""

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator

from wiki_attention.base.arrays import Array
from wiki_attention.base.atomic import UNFINISHED
from wiki_attention.base.resources import Resources, ordered_map
from wiki_attention.formats.count_lines import combine_lines
from wiki_attention.formats.scanning import padded
from wiki_attention.older_tools.job import Text

_FAN_IN = 32
_BATCH_BYTES = 2 * 2**20
_SPOOLED_BYTES = 2**18
# Sorting takes about four times the text, and while a thread sorts, its last result may still be waiting.
_MEMORY_FACTOR, _LARGEST_SORT = 12, 96 * 2**20


class Run:
    """Tidy lines in order of title, no title twice. It can be read once, and the system removes its file."""

    def __init__(self, pieces: Iterable[Text], resources: Resources) -> None:
        self._file = tempfile.SpooledTemporaryFile(  # noqa: SIM115
            _SPOOLED_BYTES, prefix=".", suffix=UNFINISHED, dir=str(resources.tempdir) if resources.tempdir else None
        )
        weakref.finalize(self, self._file.close)
        for piece in pieces:
            if len(piece) > _SPOOLED_BYTES:
                self._file.rollover()
            self._file.write(piece)
        self._file.seek(0)
        self._lines = b""

    def last_title(self, size: int) -> bytes | None:
        """Hold about `size` bytes of lines, and tell the last of their titles. None if the run is used up."""
        if len(self._lines) < size:
            self._lines = b"".join((self._lines, self._file.read(size - len(self._lines)), self._file.readline()))
        return self._title_around(len(self._lines) - 1) if self._lines else None

    def take_through(self, title: bytes) -> memoryview:
        """Take those of the lines held whose titles are not after this one."""
        low, high = 0, len(self._lines)
        while low < high:
            middle = (low + high) // 2
            if self._title_around(middle) <= title:
                low = self._lines.index(b"\n", middle) + 1
            else:
                high = self._lines.rfind(b"\n", 0, middle) + 1
        taken, self._lines = memoryview(self._lines)[:low], self._lines[low:]
        return taken

    def _title_around(self, at: int) -> bytes:
        start = self._lines.rfind(b"\n", 0, at) + 1
        return self._lines[start : self._lines.index(b" ", start)]


class Combiner:
    """Merges sorted runs of count lines. A title's counts stay in the order in which they were added."""

    def __init__(self, resources: Resources, *, summed: bool, threads: int) -> None:
        self._resources, self._summed, self._threads = resources, summed, threads
        self._sort_bytes = min(_LARGEST_SORT, resources.memory // (_MEMORY_FACTOR * resources.workers))
        self._runs: list[tuple[int, Run]] = []  # Each with how often it was merged.

    @property
    def is_empty(self) -> bool:
        return not self._runs

    def add_lines(self, batches: Iterable[tuple[Text, Text]]) -> None:
        """Sort and add batches of tidy lines. The first part of each is likely to go on in order from the last."""
        likely, others, size = list[Text](), list[Text](), 0
        for in_order, rest in batches:
            likely.append(in_order)
            others.append(rest)
            if (size := size + len(in_order) + len(rest)) >= self._sort_bytes:
                self._sort(likely, others)
                size = 0
        self._sort(likely, others)

    def add_run(self, run: Run, level: int = 0) -> None:
        self._runs.append((level, run))
        if len(self._runs) >= _FAN_IN and self._runs[-_FAN_IN][0] == level:
            runs = [self._runs.pop()[1] for _ in range(_FAN_IN)][::-1]
            merged = Run(self._merged(runs), self._resources)
            del runs, run
            self.add_run(merged, level + 1)

    def as_run(self) -> Run:
        return self._runs.pop()[1] if len(self._runs) == 1 else Run(self.finish(), self._resources)

    def finish(self, pack: Callable[[Text], Text] = lambda text: text) -> Iterator[Text]:
        runs, self._runs = [run for _, run in self._runs], []
        return self._merged(runs, pack)

    def _sort(self, likely: list[Text], others: list[Text]) -> None:
        text = padded(*likely, *others)
        likely.clear()
        others.clear()
        self.add_run(Run([combine_lines(text, summed=self._summed)], self._resources))

    def _merged(self, runs: list[Run], pack: Callable[[Text], Text] = lambda text: text) -> Iterator[Text]:
        return ordered_map(lambda text: pack(combine_lines(text, summed=self._summed)), _batches(runs), self._threads)


def _batches(runs: list[Run]) -> Iterator[Array]:
    """Yield the runs' lines for one range of titles after another."""
    while True:
        lasts = {run: title for run in runs if (title := run.last_title(_BATCH_BYTES // len(runs))) is not None}
        if not lasts:
            return
        runs, bound = list(lasts), min(lasts.values())
        yield padded(*(run.take_through(bound) for run in runs))
