"""Hopfield and Kanerva memories in tuned NumPy. They give exactly the library's answers.

All sums are integers below 2^24, which float32 holds exactly.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
Search = Callable[[Array], Any]


def hopfield(traces: Array, cues: Array, width: int) -> Array:
    """Sweeps all unsettled cues together, `width` units at a time, on their overlaps with the traces.

    Inputs come from one matrix product for each block; only the weights inside a block are formed.
    """
    count, length = traces.shape
    columns = np.ascontiguousarray(traces.T, dtype=np.float32)
    blocks = [slice(first, first + width) for first in range(0, length, width)]
    inner = [2 * (columns[b] @ columns[b].T) for b in blocks]
    for weights in inner:
        np.fill_diagonal(weights, 0)
    outputs, moving = cues.copy(), np.arange(len(cues))
    states = cues.astype(np.float32)
    overlaps = states @ columns
    while len(moving):
        changed = np.zeros(len(moving), bool)
        for block, weights in zip(blocks, inner):
            changed[_sweep_block(states[:, block], overlaps, columns[block], weights, count)] = True
        if not changed.all():
            outputs[moving[~changed]] = states[~changed]
            moving, states, overlaps = moving[changed], states[changed], overlaps[changed]
    return outputs


def _sweep_block(states: Array, overlaps: Array, columns: Array, weights: Array, count: int) -> Array:
    """Updates one block in place, each round flipping the next unstable unit of every cue that has one."""
    inputs = overlaps @ columns.T
    touched = np.flatnonzero((inputs * states).min(axis=1) < count)
    if len(touched) == 0:
        return touched
    before = states[touched]
    rows, signs, inputs = touched, before.copy(), inputs[touched] - count * before
    ahead = np.triu(np.ones(weights.shape, bool), 1)
    unstable = inputs * signs < 0
    while len(rows):
        unit = unstable.argmax(axis=1)
        found = unstable[np.arange(len(rows)), unit]
        if not found.all():
            rows, unit, signs, inputs = rows[found], unit[found], signs[found], inputs[found]
        new = -states[rows, unit]
        states[rows, unit] = new
        inputs += new[:, None] * weights[unit]
        unstable = (inputs * signs < 0) & ahead[unit]
    overlaps[touched] += (states[touched] - before) @ columns
    return touched


def hopfield_with_weights(traces: Array, cues: Array) -> Array:
    """Forms all the weights once, then adds one row of them to the inputs for each flip."""
    stored, states = traces.astype(np.float32), cues.astype(np.float32)
    weights = stored.T @ stored
    np.fill_diagonal(weights, 0)
    half_inputs = ((states @ stored.T) @ stored - len(stored) * states) / 2
    for state, inputs in zip(states, half_inputs):
        while len(unstable := np.flatnonzero(inputs * state < 0)):
            unit = int(unstable[0])
            while inputs[unit] * state[unit] < 0:
                state[unit] *= -1
                (np.add if state[unit] > 0 else np.subtract)(inputs, weights[unit], out=inputs)
                unit += int((inputs[unit:] * state[unit:] < 0).argmax())
    return states.astype(np.int8)


def pack(patterns: Array) -> Array:
    """Rows of 64-bit words."""
    padded = np.pad(patterns > 0, ((0, 0), (0, -patterns.shape[1] % 64)))
    return np.packbits(padded, axis=1).view(np.uint64)


def _incidence(hits: list[Array], shape: tuple[int, int]) -> Any:
    flat = np.concatenate(hits)
    return sparse.csr_array((np.ones(len(flat), np.float32), np.divmod(flat, shape[1])), shape=shape)


def search_by_products(packed: Array, length: int, radius: int) -> Search:
    """Finds the locations near each pattern by float32 matrix products, on blocks that stay in cache."""
    height = 2048

    def search(patterns: Array) -> Any:
        signs = patterns.astype(np.float32)
        least = (signs > 0).sum(axis=1, dtype=np.float32) - radius
        hits = []
        for first in range(0, len(packed), height):
            bits = np.unpackbits(packed[first:first + height].view(np.uint8), axis=1, count=length)
            hits.append(np.flatnonzero(bits.astype(np.float32) @ signs.T >= least) + first * len(signs))
        return _incidence(hits, (len(packed), len(signs))).T.tocsr()

    return search


def search_by_popcount(packed: Array, _: int, radius: int) -> Search:
    """The same by counting bits (NumPy 2), one word of many addresses at a time."""
    height = 8192
    blocks = [(first, packed[first:first + height].T.copy()) for first in range(0, len(packed), height)]

    def search(patterns: Array) -> Any:
        words, hits = pack(patterns)[:, :, None], []
        for first, block in blocks:
            scratch = np.empty_like(block)
            for row, pattern in enumerate(words):
                counts = np.bitwise_count(np.bitwise_xor(block, pattern, out=scratch))
                near = np.flatnonzero(counts.sum(axis=0, dtype=np.uint16) <= radius)
                hits.append(near + (row * len(packed) + first))
        return _incidence(hits, (len(words), len(packed)))

    return search


def kanerva(traces: Array, cues: Array, search: Search, passes: int = 10) -> Array:
    """Keeps a sparse list of the writes in place of the counters, which is quicker to fill and to read."""
    writes, stored = search(traces).T.tocsr(), traces.astype(np.float32)
    states, moving = cues.copy(), np.arange(len(cues))
    for _ in range(passes):
        old = states[moving]
        sums = (search(old) @ writes).toarray() @ stored
        states[moving] = new = np.where(sums == 0, old, np.sign(sums)).astype(np.int8)
        moving = moving[(new != old).any(axis=1)]
        if len(moving) == 0:
            break
    return states
