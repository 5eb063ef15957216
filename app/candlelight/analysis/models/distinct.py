"""Finding repeated entries, so that each is computed once."""

from collections.abc import Iterable

import numpy as np

from candlelight.core.choices import Floats, Ints

_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)  # the multipliers of SplitMix64


def distinct(columns: Iterable[Floats]) -> tuple[Ints, Ints]:
    """One position for each distinct row of the flat `columns`, and each row's place among those.

    Rows are compared by a 64-bit hash, many times faster than sorting them whole. Callers pass a
    chunk of some 10^4 rows, in which two collide about once in 10^11 calls.
    """
    key = np.zeros(1, np.uint64)
    for column in columns:
        key = key ^ np.ascontiguousarray(column).view(np.uint64)
        for mixer in _MIXERS:
            key ^= key >> np.uint64(32)
            key *= mixer
    # Sorting with each position in the key's low bits is several times faster than `argsort`.
    low_bits = np.uint64(2 ** len(key).bit_length() - 1)
    order = (np.sort(key & ~low_bits | np.arange(len(key), dtype=np.uint64)) & low_bits).astype(np.intp)
    key = key[order]
    first = np.concatenate([[True], key[1:] != key[:-1]])
    place = np.empty_like(order)
    place[order] = np.cumsum(first) - 1
    return order[first], place
