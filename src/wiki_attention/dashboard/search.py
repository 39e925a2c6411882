"""Finding articles by a part of their title, for a process that will be asked many times."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import single_array, text_buffers
from wiki_attention.base.dates import Month
from wiki_attention.counts.article_totals import window_totals
from wiki_attention.formats.titles import clean_titles
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.theme_file import title_of_url
from wiki_attention.workspace import Workspace


class TitleSearch:
    """Keeps all titles in one string, most read in the last stored month first, so a search can stop early."""

    def __init__(self, workspace: Workspace) -> None:
        self._snapshot, store = workspace.snapshot, workspace.require_views()
        stored = [day for day in store.days if store.status(day) != DayStatus.MISSING]
        recent = [day for day in stored if Month.of(day) == Month.of(stored[-1])]
        count = len(self._snapshot.articles)
        views = window_totals(workspace, [recent])[0] if recent else np.zeros(count)
        self._order = np.sort(-views.astype(np.int64) * count + np.arange(count)) % max(1, count)
        lines = pc.binary_join_element_wise(_folded(self._snapshot.articles["title"].take(self._order)), "", "\n")
        text, self._offsets = text_buffers(lines)
        self._text = text[: self._offsets[-1]].tobytes()

    def search(self, text: str, count: int) -> pa.Table:
        """`page_id` and `title`. An exact title, or the target of an exact redirect, comes first."""
        cleaned = clean_titles([title_of_url(text.strip())])
        wanted = _folded(cleaned)[0].as_py().encode()
        found = [outcome for outcome in self._snapshot.resolve(cleaned)[1].tolist() if outcome >= 0]
        at = self._text.find(wanted) if wanted and b"\n" not in wanted else -1
        while at >= 0 and len(found) < count:
            line = int(self._offsets.searchsorted(np.int32(at), "right")) - 1
            if self._order[line] not in found:
                found.append(int(self._order[line]))
            at = self._text.find(wanted, self._offsets[line + 1])
        return self._snapshot.articles.select(["page_id", "title"]).take(np.array(found[:count], np.int64))


def _folded(titles: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Without capitals or accents."""
    lower = single_array(pc.utf8_lower(titles))
    accented = pc.invert(pc.string_is_ascii(lower))
    plain = pc.replace_substring_regex(pc.utf8_normalize(lower.filter(accented), "NFD"), "[\u0300-\u036f]", "")
    return pc.replace_with_mask(lower, accented, plain)
