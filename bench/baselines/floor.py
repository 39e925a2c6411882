"""The floor: indexed_bzip2 decodes the wiki's own blocks on all cores, and nothing looks at the text.

    python -m bench.baselines.floor BLOCKS.bz2

`inputs.cut_wiki_blocks` makes the file. This prints the number of bytes decoded.
"""

import os
import sys

import indexed_bzip2

if __name__ == "__main__":
    # A parallelization of 1 would choose the slower, serial decoder.
    with indexed_bzip2.open(sys.argv[1], parallelization=max(2, os.cpu_count() or 1)) as file:
        # Seeking decodes every block, and spares even the copy that reading makes.
        print(file.seek(0, os.SEEK_END))
