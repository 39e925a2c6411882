"""The floor for hourly files: zlib-ng inflates them on all cores, and nothing looks at the text.

python -m bench.baselines.inflate FILES_DIR
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from zlib_ng import gzip_ng


def inflate(path: Path) -> int:
    buffer = bytearray(2**20)
    with gzip_ng.open(path) as stream:
        return sum(iter(lambda: stream.readinto(buffer), 0))


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        print(sum(pool.map(inflate, Path(sys.argv[1]).glob("*.gz"))))
