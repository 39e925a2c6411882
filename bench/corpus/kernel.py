"""What every compiled function of the generator builds on: keyed random numbers, and writing text.

Numba's cache does not notice a change to a function in another file. Delete `__pycache__` after one.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]

# Kernels allocate nothing. Without Numba's runtime they also count no references, which is much faster.
kernel = njit(nogil=True, cache=True, error_model="numpy", _nrt=False)

_MULTIPLIER = 0x2545F491
_INVERSE = pow(_MULTIPLIER, -1, 1 << 31)


@kernel
def draw(key: int, number: int) -> int:
    """62 random bits that depend only on the arguments (SplitMix64). A result serves as another key."""
    x = np.uint64(key) + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((x ^ (x >> np.uint64(31))) >> np.uint64(2))


@kernel
def uniform(key: int, number: int) -> float:
    return (draw(key, number) >> 10) / 2.0**52


@kernel
def below(key: int, number: int, limit: int) -> int:
    return int(uniform(key, number) * limit)


@kernel
def normal(key: int, number: int) -> float:
    """Close to a standard normal variate: the sum of three uniform ones."""
    bits = draw(key, number)
    return ((bits & 0xFFFFF) + (bits >> 20 & 0xFFFFF) + (bits >> 40 & 0xFFFFF)) / 2.0**19 - 3


@kernel
def poisson(key: int, number: int, mean: float) -> int:
    if mean > 12:
        return max(0, int(mean + np.sqrt(mean) * normal(key, number) + 0.5))
    rest, term, count = uniform(key, number), np.exp(-mean), 0
    while rest > term and count < 60:
        rest -= term
        count += 1
        term *= mean / count
    return count


@kernel
def _bit_length(value: int) -> int:
    bits = 1
    for step in (16, 8, 4, 2, 1):
        if value >> (bits + step - 1):
            bits += step
    return bits


@kernel
def shuffle(key: int, number: int, size: int) -> int:
    """A random permutation of `range(size)`, for sizes below 2**31, that needs no table."""
    bits = _bit_length(size)
    mask = (1 << bits) - 1
    while True:
        for turn in range(3):
            number = (number * _MULTIPLIER + (key >> 10 * turn & mask)) & mask
            number ^= number >> (bits + 1) // 2
        if number < size:
            return number


@kernel
def unshuffle(key: int, number: int, size: int) -> int:
    bits = _bit_length(size)
    mask = (1 << bits) - 1
    while True:
        for turn in range(2, -1, -1):
            number ^= number >> (bits + 1) // 2
            number = (number - (key >> 10 * turn & mask)) * _INVERSE & mask
        if number < size:
            return number


def constant(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)


def packed(texts: list[str]) -> tuple[Bytes, Ints]:
    """Texts end to end, and their offsets."""
    return constant("".join(texts)), np.cumsum([0, *(len(text.encode()) for text in texts)])


# Each `put` writes at `at` and returns the position after what it wrote. None checks for room.


@kernel
def put_byte(out: Bytes, at: int, byte: int) -> int:
    out[np.uint64(at)] = byte
    return at + 1


@kernel
def put_range(out: Bytes, at: int, text: Bytes, start: int, stop: int) -> int:
    for offset in range(stop - start):
        out[np.uint64(at + offset)] = text[np.uint64(start + offset)]
    return at + stop - start


@kernel
def put(out: Bytes, at: int, text: Bytes) -> int:
    return put_range(out, at, text, 0, len(text))


@kernel
def put_item(out: Bytes, at: int, texts: tuple[Bytes, Ints], index: int) -> int:
    text, offsets = texts
    return put_range(out, at, text, offsets[index], offsets[index + 1])


@kernel
def put_digits(out: Bytes, at: int, value: int, width: int) -> int:
    rest = np.uint64(value)
    for place in range(width - 1, -1, -1):
        out[np.uint64(at + place)] = np.uint64(48) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + width


@kernel
def digit_count(value: int) -> int:
    width, limit = 1, 10
    while value >= limit:
        width += 1
        limit *= 10
    return width


@kernel
def put_int(out: Bytes, at: int, value: int) -> int:
    return put_digits(out, at, value, digit_count(value))
