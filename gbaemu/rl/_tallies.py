"""What formulas remember of an episode: running bests, and the places that it has been to."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gbaemu.rl._formula import Tallies, Values

Places = tuple[frozenset[bytes], ...]
"""A set that clones share. Its parts halve in size, so that adding a place copies few others."""

Visited = dict[int, Places]  # of one machine, by the column of each tally


def _with(places: Places, place: bytes) -> Places:
    parts, last = list(places), frozenset([place])
    while parts and len(parts[-1]) <= len(last):
        last |= parts.pop()
    return (*parts, last)


def work_out(
    tallies: Tallies, numbers: Values, visited: list[Visited], members: Iterable[int], first: bool
) -> None:
    """Fill the tallies' columns of `numbers` (machine, frame, column), from frame 1 on.

    With `first` an episode begins, and frame 0 is only a copy of frame 1.
    """
    now, before = numbers[:, 1:], numbers[:, :-1]
    for kind, column, arguments in tallies.values():
        results = [argument(now, before) for argument in arguments]
        if kind == "places":
            keys = _keys(results, now.shape[:2])
            for i in members:
                now[i, :, column] = _visit(visited[i], column, keys[i], first)
        else:
            now[..., column] = results[0]
        if first:
            before[..., column] = now[..., column]
        elif kind == "best":
            numbers[..., column] = np.maximum.accumulate(numbers[..., column], axis=1)


def _keys(arrays: list[Any], shape: tuple[int, ...]) -> Values:
    whole = [np.broadcast_to(array, (*shape, array.shape[-1])) for array in arrays]
    keys: Values = np.concatenate(whole, axis=-1) + 0.0  # which makes -0.0 the same as 0.0
    return keys


def _visit(visited: Visited, column: int, keys: Values, first: bool) -> list[int]:
    places, counts = () if first else visited[column], []
    for key in keys:
        place = key.tobytes()
        if not any(place in part for part in places):
            places = _with(places, place)
        counts.append(sum(map(len, places)))
    visited[column] = places
    return counts
