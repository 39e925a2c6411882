"""Seeded damage to valid input. MUTATION_EFFORT multiplies the number of cases."""

import os
import random
import re

EFFORT = int(os.environ.get("MUTATION_EFFORT", "1"))

_TOKENS = [
    *(bytes([byte]) for byte in b" \n\r\t\0\"'\\,;:()[]{}<>%#-_~*&|=.\xff\xc3\xf0"),
    *(b"%u", b"%uD800", b"%00", b"\\ud800", b"\\0", b"NULL", b"null", "é\u0301\u2028\u212a\u0663".encode()),
]
_NUMBERS = [0, -1, 1023, 1024, 2**16, 2**31, 2**32 - 1, 2**32, 10**18 - 1, 2**63, 2**64 + 5, "1e999", "9" * 5000]


def mutants(valid, count):
    """The valid input itself, then `count` damaged copies for each unit of effort."""
    yield valid
    for seed in range(count * EFFORT):
        chance, content = random.Random(seed), valid
        for _ in range(chance.choice((1, 1, 2, 5))):
            content = _mutate(content, chance)
        yield content


def _mutate(content, chance):
    start = chance.randint(0, len(content))
    end = min(len(content), start + chance.choice((1, 1, 2, 8, 40)))
    kind, new = chance.randrange(10), b""
    if kind == 0:
        end = len(content)
    elif kind == 1:
        new = chance.randbytes(end - start)
    elif kind == 2:
        new = content[start:end] * chance.choice((2, 300))
    elif kind in (3, 4):
        end, new = chance.choice((start, end)), chance.choice(_TOKENS) * chance.choice((1, 1, 1, 3, 2500))
    elif kind in (5, 6) and (numbers := list(re.finditer(rb"\d+", content))):
        (start, end), new = chance.choice(numbers).span(), str(chance.choice(_NUMBERS)).encode()
    elif kind == 7 and content:
        line_starts = [0, *(match.end() for match in re.finditer(b"\n", content))]
        start = end = chance.choice(line_starts)
        new = chance.choice(content.splitlines(keepends=True))
    return content[:start] + new + content[end:]
