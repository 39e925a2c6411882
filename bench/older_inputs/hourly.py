"""A day of pagecounts-raw files of the size they had in 2011: 70 MB and 6 million lines, 1.7 million of them English.

Only those differ from hour to hour. The other wikis are compressed once, as gzip members of their own.
"""

import gzip
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench.corpus.titles import make_vocabulary
from wiki_attention.base.arrays import text_buffers

NAMES = 1000
_TITLES = 15_000_000
_ENDINGS = {"": 88, "_(film)": 3, "_(album)": 3, ",_Texas": 2, "_O'Brien": 2, "_2011%E2%80%9312": 2}
_CYRILLIC = {code: 0x430 + code % 32 for code in range(ord("A"), ord("z") + 1)}
# Each wiki's lines, and whether its titles are in another script, which makes them six times as long.
_BEFORE = {"ar": (100_000, True), "commons.m": (550_000, False), "de": (750_000, False)}
_AFTER = {
    "en.d": (200_000, False), "es": (450_000, False), "fr": (550_000, False), "it": (350_000, False),
    "ja": (500_000, True), "nl": (250_000, False), "pl": (300_000, False), "pt": (250_000, False),
    "ru": (450_000, True), "zh": (150_000, True),
}  # fmt: skip


def write_day(folder: Path, hours: int = 24) -> None:
    """Write `files/`, some titles in `names.txt`, and in `spellings.txt` every way in which the files spell them."""
    rng = np.random.default_rng(2012)
    (folder / "files").mkdir(parents=True, exist_ok=True)
    before, after = (
        b"".join(_other_wiki(rng, code, *kind) for code, kind in part.items()) for part in (_BEFORE, _AFTER)
    )
    titles, names, spellings = _english_titles(rng)
    rates = 0.045 / rng.random(len(titles)) ** 0.8

    def write_hour(hour: int) -> None:
        rng = np.random.default_rng(hour)
        views = rng.poisson(rates)
        name = f"pagecounts-201206{1 + hour // 24:02}-{hour % 24:02}0000.gz"
        (folder / "files" / name).write_bytes(
            before + _member(rng, "en", titles.filter(views > 0), views[views > 0]) + after
        )

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write_hour, range(1, hours + 1)))
    (folder / "spellings.txt").write_text("".join(f"{each}\n" for each in spellings))
    (folder / "names.txt").write_text("".join(f"{each}\n" for each in names), encoding="utf-8")


def normal(spelling: str) -> str:
    """Enough for the spellings that are made here, and independent of the product."""
    title = unquote(spelling).replace(" ", "_")
    return title[0].upper() + title[1:]


def _english_titles(rng: np.random.Generator) -> tuple[pa.Array, list[str], list[str]]:
    plain = _titles(rng, _TITLES, False)
    named = plain[:NAMES]
    # The named titles are among those that are also asked for in small letters, or with spaces.
    small = pa.concat_arrays([named[: NAMES // 2], plain[NAMES : _TITLES // 25]])
    small = pc.binary_join_element_wise(
        pc.ascii_lower(pc.utf8_slice_codeunits(small, 0, 1)), pc.utf8_slice_codeunits(small, 1), ""
    )
    spaced = pc.replace_substring(plain[NAMES // 4 : _TITLES // 30], "_", "%20")
    titles = pc.unique(pa.concat_arrays([plain, small, spaced]))
    titles = titles.take(pc.sort_indices(titles))
    names = sorted({normal(each) for each in named.to_pylist()})
    forms = {quote(name, safe="(),'") for name in names}
    forms |= {each[0].lower() + each[1:] for each in forms} | {each.replace("_", "%20") for each in forms}
    return titles, names, titles.filter(pc.is_in(titles, pa.array(list(forms)))).to_pylist()


def _titles(rng: np.random.Generator, count: int, is_foreign: bool) -> pa.Array:
    def words(first: bool) -> pa.Array:
        (text, offsets), _, word_at = make_vocabulary(rng, 1, first=first)
        listed = (text[start:end].tobytes().decode() for start, end in zip(offsets, offsets[1:], strict=False))  # noqa: RUF007
        encoded = pa.array([quote(word.translate(_CYRILLIC) if is_foreign else word) for word in listed])
        return encoded.take(rng.choice(word_at, count))

    shares = np.array(list(_ENDINGS.values()))
    endings = pa.array(list(_ENDINGS)).take(rng.choice(len(shares), count, p=shares / shares.sum()))
    third = pc.if_else(rng.random(count) < (0.1 if is_foreign else 0.8), words(False), None)
    stems = pc.binary_join_element_wise(words(True), words(False), third, "_", null_handling="skip")
    return pc.binary_join_element_wise(stems, endings, "")


def _other_wiki(rng: np.random.Generator, code: str, count: int, is_foreign: bool) -> bytes:
    titles = pc.unique(_titles(rng, count, is_foreign))
    return _member(rng, code, titles.take(pc.sort_indices(titles)), rng.zipf(2.3, len(titles)))


def _member(rng: np.random.Generator, code: str, titles: pa.Array, views: np.ndarray) -> bytes:
    sizes = views * rng.lognormal(9.5, 0.8, len(views)).astype(np.int64)
    counts = (pa.array(column).cast(pa.string()) for column in (views, sizes))
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(code, titles, *counts, " "), "\n", "")
    text, offsets = text_buffers(lines)
    return gzip.compress(text[: offsets[-1]].data, 5, mtime=0)
