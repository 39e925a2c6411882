"""SNAP's records to 18 fields by a Python loop, from stdin to stdout. It checks and decodes nothing."""

import sys


def main() -> None:
    write, fields = sys.stdout.buffer.write, []
    for line in sys.stdin.buffer:
        if line == b"\n":
            fields[0] = fields[0].replace(b" ", b"\t")
            write(b"\t".join(fields) + b"\n")
            fields = []
        else:
            fields.append(line[:-1].partition(b" ")[2])


if __name__ == "__main__":
    main()
