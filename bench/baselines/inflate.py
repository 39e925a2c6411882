"""The floor for hourly files: zlib-ng inflates them on all cores, and nothing looks at the text.

python -m bench.baselines.inflate FILES_DIR
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from zlib_ng import gzip_ng


def inflate(path: Path) -> int:
    with gzip_ng.open(path) as stream:
        return sum(map(len, iter(lambda: stream.read(2**20), b"")))  # Its `readinto` would add a copy.


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        print(sum(pool.map(inflate, Path(sys.argv[1]).glob("*.gz"))))
