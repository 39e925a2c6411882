"""Published checksums, and verifying files against them."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from wiki_attention.base.errors import DamagedFileError

# Digests in hexadecimal, under `sha1` or `md5`.
Checksums = Mapping[str, str]

# The quicker first.
ALGORITHMS = ("sha1", "md5")

_MD5_LINE = re.compile(r"^([0-9a-fA-F]{32}) [ *]?(\S+)\s*$", re.M)
_CHUNK_BYTES = 2**20


def parse_md5sums(content: bytes) -> dict[str, Checksums]:
    """Read an `md5sums.txt` into checksums by file name."""
    return {name: {"md5": digest.lower()} for digest, name in _MD5_LINE.findall(content.decode("latin-1"))}


def verify(name: object, chunks: Iterable[bytes], checksums: Checksums) -> None:
    hashes = {algorithm: hashlib.new(algorithm, usedforsecurity=False) for algorithm in checksums}
    for chunk in chunks:
        for each in hashes.values():
            each.update(chunk)
    for algorithm, each in hashes.items():
        if each.hexdigest() != checksums[algorithm].lower():
            raise DamagedFileError(
                name,
                f"it is cut or damaged: its {algorithm} checksum is {each.hexdigest()}, "
                f"but the published one is {checksums[algorithm]}",
            )


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
