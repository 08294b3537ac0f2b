"""The distinct values of a Polars column, by hashing."""

from typing import TYPE_CHECKING

import numpy as np

from robustge.arrays import Array

if TYPE_CHECKING:
    import polars as pl

_BLOCK_CELLS = 2**18


def factorized(column: "pl.Series") -> tuple["pl.Series", Array]:
    """Distinct values and each cell's position among them, several times faster than by a join.

    One hash sends each cell to a slot, and one cell per slot is kept. A second, of 64 bits, tells whether a
    cell equals the one kept; the few that don't go round again. No text is compared, which spares a cache
    miss per cell, at a chance below 10⁻¹⁰ that any two of 10⁸ ids are confused.
    """
    bits = min(len(column), 2**22 + len(column) // 8).bit_length()
    slot_codes = np.full(2**bits, -1, dtype=np.int32)
    kept, kept_marks = np.empty(2**bits, dtype=np.int64), np.empty(2**bits, dtype=np.uint64)
    codes, is_other, n = np.empty(len(column), dtype=np.int32), np.empty(len(column), dtype=bool), 0
    for start in range(0, len(column), _BLOCK_CELLS):
        block = slice(start, start + _BLOCK_CELLS)
        # Each round has fewer cells, and so a seed of its own.
        slots, marks = (column[block].hash(seed).to_numpy() for seed in (len(column), 0))
        slots = (slots >> (64 - bits)).view(np.int64)
        found = slot_codes.take(slots)
        new = np.flatnonzero(found < 0)
        slot_codes[slots[new]] = new
        winners = new[slot_codes[slots[new]] == new]
        added = slice(n, n := n + len(winners))
        slot_codes[slots[winners]] = np.arange(added.start, n)
        kept[added], kept_marks[added] = start + winners, marks[winners]
        found[new] = slot_codes[slots[new]]
        codes[block], is_other[block] = found, kept_marks.take(found) != marks
    distinct = column.gather(kept[:n])
    if len(others := np.flatnonzero(is_other)):
        more, more_codes = factorized(column.gather(others))
        codes[others] = more_codes + n
        distinct.append(more)
    return distinct, codes
