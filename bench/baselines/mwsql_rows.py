"""mwsql iterates the rows of SQL dumps, converting and keeping nothing.

    python -m bench.baselines.mwsql_rows TABLE.sql.gz...

`inputs.join_insert_lines` makes the files. This prints each table's number of rows as JSON.
"""

import json
import sys

from mwsql import Dump

if __name__ == "__main__":
    # Sort keys are not UTF-8, and Latin-1 is the cheapest encoding that takes any byte.
    dumps = (Dump.from_file(path, encoding="latin-1") for path in sys.argv[1:])
    print(json.dumps({dump.name: sum(1 for _ in dump.rows()) for dump in dumps}))
