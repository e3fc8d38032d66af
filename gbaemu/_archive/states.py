"""An archive's states: each is a list of numbered chunks, and equal chunks have one number."""

import hashlib
import io
import struct
from collections.abc import Sequence
from typing import IO
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.zips import open_member
from gbaemu._machine.state import SIZE_LIMIT, State, content_of, states_of

CHUNK_SIZE = 512

_RECORD = struct.Struct("<III")  # the content's size, how many chunks changed, how many are new
_BLOCK_CHUNKS = 1 << 16


def _chunks(content: bytes) -> NDArray[np.uint64]:
    """They count from the end, where the RAMs are, which then lie alike in every state."""
    padded = bytes(-len(content) % CHUNK_SIZE) + content
    return np.frombuffer(padded, np.uint64).reshape(-1, CHUNK_SIZE // 8)[::-1]


def write_states(file: ZipFile, states: Sequence[State]) -> None:
    """Write each state as its differences from the one before."""
    numbers: dict[bytes, int] = {}  # by a digest, which takes less memory than the chunk
    previous = _chunks(b"")
    with file.open("states", "w", force_zip64=True) as out:
        for state in states:
            content = content_of(state)
            chunks = _chunks(content)
            common = min(len(chunks), len(previous))
            differs = np.ones(len(chunks), np.bool_)
            differs[:common] = (chunks[:common] != previous[:common]).any(axis=1)
            places, chosen, new = np.flatnonzero(differs), [], []
            changed = chunks[places].tobytes()
            for at in range(0, len(changed), CHUNK_SIZE):
                chunk, count = changed[at : at + CHUNK_SIZE], len(numbers)
                chosen.append(numbers.setdefault(hashlib.sha256(chunk).digest()[:16], count))
                if chosen[-1] == count:
                    new.append(chunk)
            table = np.array([places, chosen], "<u4").tobytes()
            out.write(b"".join([_RECORD.pack(len(content), len(places), len(new)), table, *new]))
            previous = chunks


class _Store:
    """The chunks so far, in blocks so large that they go back to the system when they are freed."""

    def __init__(self) -> None:
        self._blocks: list[NDArray[np.uint8]] = []
        self._count = 0

    def extend(self, data: bytes) -> None:
        rows = np.frombuffer(data, np.uint8).reshape(-1, CHUNK_SIZE)
        while len(rows):
            if not (at := self._count % _BLOCK_CHUNKS):
                self._blocks.append(np.empty((_BLOCK_CHUNKS, CHUNK_SIZE), np.uint8))
            part, rows = rows[: _BLOCK_CHUNKS - at], rows[_BLOCK_CHUNKS - at :]
            self._blocks[-1][at : at + len(part)] = part
            self._count += len(part)

    def copy(
        self, numbers: NDArray[np.uint32], out: NDArray[np.uint8], places: NDArray[np.uint32]
    ) -> None:
        if numbers.max(initial=0) >= self._count:
            raise ValueError("a state names a chunk that is not there")
        blocks, rows = np.divmod(numbers, _BLOCK_CHUNKS)
        for block in set(blocks.tolist()):
            inside = blocks == block
            out[places[inside]] = self._blocks[block][rows[inside]]


def _exactly(stream: IO[bytes], size: int) -> bytes:
    if size > SIZE_LIMIT or len(data := stream.read(size)) < size:
        raise ValueError("a state is cut short, or too large")
    return data


def read_states(file: ZipFile) -> list[State]:
    """Return the states in their order."""
    store, states, decode = _Store(), [], states_of()
    content = np.zeros((SIZE_LIMIT // CHUNK_SIZE, CHUNK_SIZE), np.uint8)
    member = open_member(file, file.getinfo("states"))
    with io.BufferedReader(member, 1 << 20) as stream:  # type: ignore[type-var]
        while record := stream.read(_RECORD.size):
            size, changed, new = _RECORD.unpack(record)
            places, numbers = np.frombuffer(_exactly(stream, 8 * changed), "<u4").reshape(2, -1)
            store.extend(_exactly(stream, CHUNK_SIZE * new))
            store.copy(numbers, content[::-1], places)
            states.append(decode(content.ravel()[-size:].tobytes()))
    return states
