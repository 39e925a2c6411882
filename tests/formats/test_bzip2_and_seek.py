import bz2
import random

import pytest

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats import bzip2, pageview_seek
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.bzip2_blocks import BLOCK_MAGIC, END_MAGIC, Window, find_magics
from wiki_attention.formats.pageview_complete import DisorderError, PageviewReader
from wiki_attention.formats.pageview_seek import find_wiki

# From a wiki of one row to one of many blocks, at the file's start, middle and end.
SIZES = {"aa": 3, "ar": 4000, "de": 9000, "den": 40, "en": 14_000, "eo": 1, "es": 1100, "fr": 9000, "zh": 5000, "zu": 2}


def wiki_lines(language):
    rng = random.Random(language)
    titles = sorted(rng.randbytes(20).hex() for _ in range(SIZES[language]))
    return [f"{language}.wikipedia {title} {number + 1} desktop 2 A2\n".encode() for number, title in enumerate(titles)]


@pytest.fixture(scope="module")
def lines():
    return [line for language in SIZES for line in wiki_lines(language)]


@pytest.fixture(scope="module")
def packed(lines):
    return bz2.compress(b"".join(lines), 1)


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    """Blocks here are a ninth of the real size."""
    monkeypatch.setattr(pageview_seek, "_CLOSE_ENOUGH_BYTES", 2**15)
    monkeypatch.setattr(bzip2, "_PROBE_BYTES", 2**14)
    monkeypatch.setattr(bzip2, "_BATCH_BLOCKS", 3)


def decode(file, threads=2):
    opened = Bzip2File(file)
    return b"".join(piece for batch in opened.decode(opened.whole, threads) for piece in batch)


def seek_ids(file, language):
    opened, project = Bzip2File(file), f"{language}.wikipedia"
    batches = PageviewReader(opened, project, 31).scan(find_wiki(opened, project, 2), lambda rows: rows.page_ids, 2)
    return [page_id for batch in batches for page_id in batch.tolist()]


def in_streams(text, seed):
    """Many streams, some of a few bytes and some empty, as parallel compressors write them."""
    rng, streams = random.Random(seed), []
    while text:
        size = rng.choice([0, 7, 60, 150_000, 250_000])
        streams.append(bz2.compress(text[:size], 1))
        text = text[size:]
    return b"".join(streams)


@pytest.mark.parametrize("language", [*SIZES, "a", "ex", "zz"])
def test_seeking_finds_every_row_wherever_the_wiki_lies(in_memory, packed, language):
    assert seek_ids(in_memory(packed), language) == list(range(1, SIZES.get(language, 0) + 1))


def test_seeking_across_many_streams_and_tiny_blocks(in_memory, lines):
    content = in_streams(b"".join(lines), 1)
    assert decode(in_memory(content)) == b"".join(lines)
    for language, size in SIZES.items():
        assert len(seek_ids(in_memory(content), language)) == size


def test_seeking_decodes_little_beyond_the_wiki(in_memory, packed):
    span = find_wiki(Bzip2File(in_memory(packed)), "es.wikipedia")
    assert span.end - span.start < 8 * len(packed) * 0.15


def test_broken_lines_that_look_like_other_wikis_lose_no_row(in_memory, lines):
    strays = [b"zz.wikipedia X desktop 1 A1\n", b"aa.wikipedia X desktop 1 A1\n", b"%%EOF\n"]
    text = b"".join(line + (strays[number % 3] if number % 1000 == 0 else b"") for number, line in enumerate(lines))
    assert len(seek_ids(in_memory(bz2.compress(text, 1)), "en")) == SIZES["en"]


@pytest.mark.parametrize("order", ["zh fr en de ar", "ar fr en de zh", "en zh ar de fr"])
def test_wikis_out_of_order_are_still_found(in_memory, order):
    text = b"".join(line for language in order.split() for line in wiki_lines(language))
    assert len(seek_ids(in_memory(bz2.compress(text, 1)), "en")) == SIZES["en"]


def test_a_wiki_in_two_runs_is_noticed(in_memory):
    english = wiki_lines("en")
    text = b"".join([*english[:7000], *wiki_lines("es"), *english[7000:]])
    with pytest.raises(DisorderError):
        seek_ids(in_memory(bz2.compress(text, 1)), "en")


@pytest.mark.parametrize("magic", [BLOCK_MAGIC, END_MAGIC])
def test_a_magic_number_inside_a_block_is_no_edge(in_memory, magic):
    # A block's header maps the byte values that it uses, so the choice of them can spell the magic.
    alphabet = [bit for bit in range(48) if magic >> (47 - bit) & 1]
    rng = random.Random(0)
    text = bytes(alphabet[rng.randrange(len(alphabet) // 2) * 2 + number % 2] for number in range(450_000))
    text = bytes(value for chunk in range(0, len(text), 1000) for value in (*alphabet, *text[chunk : chunk + 1000]))
    content = bz2.compress(text, 1)
    assert len(find_magics(Window(0, content))) == 11  # Five blocks, one by chance in each, and the end.
    assert decode(in_memory(content)) == text


@pytest.mark.parametrize(
    "damage", [lambda c: c[:-1], lambda c: c[: len(c) // 2], lambda c: b"<html>" + c, lambda c: b""]
)
def test_a_cut_or_foreign_file_is_refused_at_once(in_memory, packed, damage):
    with pytest.raises(DamagedFileError, match=r"views\.bz2: (it is cut|not a bzip2 file)"):
        Bzip2File(in_memory(damage(packed)))


def test_a_flipped_bit_never_changes_the_text_unseen(in_memory, lines):
    text = b"".join(lines[:6000])
    content = b"".join(bz2.compress(text[at : at + 90_000], 1) for at in range(0, len(text), 90_000))
    near_magics = [position + offset for position, _ in find_magics(Window(0, content)) for offset in (-20, 5, 60)]
    refused = 0
    for bit in near_magics + random.Random(0).sample(range(8 * len(content)), 25):
        flipped = bytearray(content)
        flipped[bit // 8] ^= 0x80 >> bit % 8
        try:
            assert decode(in_memory(bytes(flipped))) == text
        except DamagedFileError:
            refused += 1
    assert refused > 40


def test_a_file_that_expands_too_far_is_refused(in_memory):
    with pytest.raises(DamagedFileError, match="expand past the limit of 64 MB"):
        decode(in_memory(bz2.compress(bytes(40 * 2**20)) * 3))


@pytest.mark.parametrize("threads", [1, 2])
def test_randomised_blocks_of_hadoop_decode(real, in_memory, packed, threads):
    content = (real / "hadoop/randomised-block.bz2").read_bytes() + packed
    assert decode(in_memory(content), threads) == bz2.decompress(content)
