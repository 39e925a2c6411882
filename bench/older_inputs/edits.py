"""SNAP edit records of about 2 kB, in which an article's revisions repeat most of its links, as real ones do."""

import bz2
import random
from pathlib import Path

_BLOCK_BYTES = 25 * 10**6
# The mean number of items under each tag.
_ITEMS = {
    "CATEGORY": 3, "IMAGE": 2, "MAIN": 85, "TALK": 0.05, "USER": 0.05, "USER_TALK": 0.05, "OTHER": 12, "EXTERNAL": 9,
    "TEMPLATE": 6,
}  # fmt: skip


def write_history(folder: Path, size: int) -> None:
    """`edits.txt` and `edits.bz2` repeat one block of records, which is far longer than a bzip2 block."""
    folder.mkdir(parents=True, exist_ok=True)
    block = _block(random.Random(2008), min(size, _BLOCK_BYTES))
    for name, content in (("edits.txt", block), ("edits.bz2", bz2.compress(block))):
        with (folder / name).open("wb") as file:
            file.writelines([content] * max(1, size // _BLOCK_BYTES))


def _block(rng: random.Random, least: int) -> bytes:
    words = ["".join(rng.choices("eeaaiootnnsrlhdcumpgb", k=rng.randint(3, 9))) for _ in range(20_000)]

    def title() -> str:
        return "_".join(rng.choices(words, k=rng.randint(1, 3))).capitalize()

    records, size = [], 0
    while size < least:
        article = f"{rng.randrange(15_000_000)} {{}} {title()}"
        lists = {tag: [title() for _ in range(int(rng.expovariate(1 / mean)))] for tag, mean in _ITEMS.items()}
        for _ in range(1 + int(rng.expovariate(1 / 35))):
            lists["MAIN"].insert(rng.randint(0, len(lists["MAIN"])), title())
            address = f"ip:192.0.2.{rng.randrange(256)}"
            user = f"{address} {address}" if rng.random() < 0.3 else f"{title()} {rng.randrange(6_000_000)}"
            moment = "200{}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(
                *(rng.randint(1, n) for n in (7, 12, 28, 23, 59, 59))
            )
            lines = [
                f"REVISION {article.format(rng.randrange(180_000_000))} {moment} {user}",
                *(" ".join([tag, *items]) for tag, items in lists.items()),
                " ".join(["COMMENT", *rng.choices(words, k=rng.randrange(10))]),
                f"MINOR {rng.random() < 0.25:d}",
                f"TEXTDATA {rng.randrange(5000)}\n\n",
            ]
            records.append("\n".join(lines))
            size += len(records[-1])
    return "".join(records).encode()
