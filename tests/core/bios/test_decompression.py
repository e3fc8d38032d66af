"""Each format's encoder is written here from GBATEK; the BIOS must give the data back."""

import heapq
import struct
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.bios.calls import EWRAM, IWRAM, VRAM, Call, Caller

UNTOUCHED = b"\xcc"
few_examples = settings(max_examples=settings().max_examples // 4)

# Runs of few values, so that every format finds something to compress.
runs = st.tuples(st.sampled_from([0, 1, 0x12, 0x80, 0xFF]), st.sampled_from([1, 1, 2, 3, 19, 140]))
repetitive = st.lists(runs, min_size=1, max_size=20).map(
    lambda runs: b"".join(bytes([value]) * count for value, count in runs)
)
words_of_data = (repetitive | st.binary(min_size=1, max_size=300)).map(
    lambda data: data + bytes(-len(data) % 4)
)


def header(kind, size):
    return struct.pack("<I", size << 8 | kind)


def unpack(call, packed, size, destination=EWRAM, *extra):
    """What the call writes, with the untouched bytes after it removed."""
    caller = Caller({IWRAM: packed, destination: UNTOUCHED * (size + 32)})
    caller.call(call, IWRAM, destination, *extra)
    written = caller.read(destination, size + 32)
    return written[:size] + written[size:].rstrip(UNTOUCHED)


def lz77_blocks(size, blocks):
    """A block is a literal byte, or a length and a distance."""
    packed = bytearray(header(0x10, size))
    for index, block in enumerate(blocks):
        if index % 8 == 0:
            flags = len(packed)
            packed.append(0)
        if isinstance(block, int):
            packed.append(block)
        else:
            packed[flags] |= 0x80 >> index % 8
            packed += struct.pack(">H", block[0] - 3 << 12 | block[1] - 1)
    return bytes(packed)


def lz77(data, nearest):
    blocks, at = [], 0
    while at < len(data):
        for length in range(min(18, len(data) - at), 2, -1):
            start = data.rfind(data[at : at + length], 0, max(0, at - nearest + length))
            if start >= 0:
                blocks.append((length, at - start))
                at += length
                break
        else:
            blocks.append(data[at])
            at += 1
    return lz77_blocks(len(data), blocks)


def run_length(data):
    packed, literals = header(0x30, len(data)), b""

    def flushed():
        chunks = [literals[i : i + 128] for i in range(0, len(literals), 128)]
        return packed + b"".join(bytes([len(chunk) - 1]) + chunk for chunk in chunks)

    for value, group in groupby(data):
        count = len(list(group))
        while count >= 3:
            packed, literals = flushed() + bytes([0x80 | min(count, 130) - 3, value]), b""
            count -= min(count, 130)
        literals += bytes([value]) * count
    return flushed()


def huffman(data, bits):
    symbols = [byte >> shift & (1 << bits) - 1 for byte in data for shift in range(0, 8, bits)]
    heap = sorted((count, symbol, symbol) for symbol, count in Counter([*symbols, 0, 1]).items())
    while len(heap) > 1:
        first, second = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (first[0] + second[0], first[1], (first[2], second[2])))

    nodes, table, codes = [(heap[0][2], "")], [0], {}  # breadth first, so children are adjacent
    for address, (node, code) in enumerate(nodes, 1):
        if isinstance(node, int):
            codes[node] = code
            table.append(node)
        else:
            leaves = isinstance(node[0], int) << 7 | isinstance(node[1], int) << 6
            table.append(leaves | (len(nodes) + 1 - (address & ~1) - 2) // 2)
            nodes += [(node[0], code + "0"), (node[1], code + "1")]
    table += [0] * (-len(table) % 4)
    table[0] = len(table) // 2 - 1

    stream = "".join(codes[symbol] for symbol in symbols)
    words = [int(stream[i : i + 32].ljust(32, "0"), 2) for i in range(0, len(stream), 32)]
    return header(0x20 | bits, len(data)) + bytes(table) + struct.pack(f"<{len(words)}I", *words)


def differences(data, unit):
    values = [int.from_bytes(data[i : i + unit], "little") for i in range(0, len(data), unit)]
    steps = [(b - a) % 256**unit for a, b in zip([0, *values], values, strict=False)]
    return header(0x80 | unit, len(data)) + b"".join(s.to_bytes(unit, "little") for s in steps)


FORMATS = {
    "lz77 to bytes": (Call.LZ77_WRAM, EWRAM + 1, lambda data: lz77(data, nearest=1)),
    "lz77 to halfwords": (Call.LZ77_VRAM, VRAM, lambda data: lz77(data, nearest=2)),
    "runs to bytes": (Call.RL_WRAM, EWRAM + 1, run_length),
    "runs to halfwords": (Call.RL_VRAM, VRAM, run_length),
    "huffman 4": (Call.HUFFMAN, VRAM, lambda data: huffman(data, 4)),
    "huffman 8": (Call.HUFFMAN, VRAM, lambda data: huffman(data, 8)),
    "differences to bytes": (Call.DIFF8_WRAM, EWRAM + 1, lambda data: differences(data, 1)),
    "differences to halfwords": (Call.DIFF8_VRAM, VRAM, lambda data: differences(data, 1)),
    "differences of halfwords": (Call.DIFF16, VRAM, lambda data: differences(data, 2)),
}


@pytest.mark.parametrize("name", FORMATS)
@few_examples
@given(data=words_of_data)
def test_data_comes_back_and_nothing_more(name, data):
    call, destination, encode = FORMATS[name]
    if name == "huffman 8":  # a larger tree would need a cleverer layout
        data = bytes(byte & 0xF1 for byte in data)
    assert unpack(call, encode(data), len(data), destination) == data


@pytest.mark.parametrize("name", FORMATS)
def test_a_size_of_zero_writes_nothing(name):
    call, destination, encode = FORMATS[name]
    packed = encode(b"data")
    assert unpack(call, header(packed[0], 0) + packed[4:], 0, destination) == b""


@pytest.mark.parametrize("name", FORMATS)
def test_the_bios_cannot_be_read_by_unpacking_it(name):
    caller = Caller()
    caller.call(FORMATS[name][0], 0x128, EWRAM)
    assert caller.read(EWRAM, 64) == bytes(64)


def unpack_misaligned(call, packed, misalignment):
    caller = Caller({IWRAM: packed})
    caller.call(call, IWRAM + misalignment, EWRAM)
    return caller.read(EWRAM, 12)


@pytest.mark.parametrize("misalignment", [1, 2, 3])
@pytest.mark.parametrize("call", [Call.RL_WRAM, Call.RL_VRAM])
def test_misaligned_runs_have_an_aligned_header_and_data_four_bytes_on(call, misalignment):
    packed = header(0x30, 8) + bytes(misalignment) + b"\x85\x77"
    assert unpack_misaligned(call, packed, misalignment) == b"\x77" * 8 + bytes(4)


@pytest.mark.parametrize("misalignment", [1, 2, 3])
@pytest.mark.parametrize("name", [name for name in FORMATS if name.startswith(("huff", "diff"))])
def test_huffman_and_differences_start_at_the_aligned_word(name, misalignment):
    call, _, encode = FORMATS[name]
    assert unpack_misaligned(call, encode(b"aligned!"), misalignment) == b"aligned!" + bytes(4)


def test_a_huffman_header_without_a_width_means_bytes():
    assert unpack(Call.HUFFMAN, b"\x20" + huffman(b"ABBABAAB", 8)[1:], 8) == b"ABBABAAB"


@pytest.mark.parametrize("name", [name for name in FORMATS if "huffman" not in name])
def test_the_kind_in_the_header_is_not_checked(name):
    call, destination, encode = FORMATS[name]
    assert unpack(call, b"\0" + encode(b"whatever")[1:], 8, destination) == b"whatever"


@pytest.mark.parametrize("widths", [(0, 4), (4, 0)])
def test_bit_unpack_with_a_width_of_zero_returns_and_writes_nothing(widths):
    info = struct.pack("<HBBI", 4, *widths, 0)
    assert unpack(Call.BIT_UNPACK, b"data" + info, 0, EWRAM, IWRAM + 4) == b""


@pytest.mark.parametrize("call", [Call.LZ77_WRAM, Call.LZ77_VRAM])
def test_lz77_reaches_back_4096_bytes(call):
    data = bytes(n * n >> 3 & 0xFF for n in range(4096))
    assert unpack(call, lz77_blocks(4114, [*data, (18, 4096)]), 4114) == data + data[:18]


def test_lz77_to_halfwords_reads_stale_memory_at_distance_one():
    packed = lz77_blocks(4, [7, (3, 1)])
    assert unpack(Call.LZ77_WRAM, packed, 4) == b"\x07\x07\x07\x07"
    assert unpack(Call.LZ77_VRAM, packed, 4, VRAM) == b"\x07\xcc\xcc\xcc"


@pytest.mark.parametrize(
    ("narrow", "wide"), [(n, w) for n in (1, 2, 4, 8) for w in (1, 2, 4, 8, 16, 32) if n <= w]
)
@settings(max_examples=settings().max_examples // 20)
@given(data=words_of_data, offset=st.integers(0, 2**31 - 1), zeros_too=st.booleans())
def test_bit_unpack_widens_and_offsets_each_unit(narrow, wide, data, offset, zeros_too):
    offset %= 2**wide - 2**narrow + 1
    units = [byte >> shift & 2**narrow - 1 for byte in data for shift in range(0, 8, narrow)]
    total = sum((u + offset if u or zeros_too else 0) << i * wide for i, u in enumerate(units))
    size = len(units) * wide // 8
    info = struct.pack("<HBBI", len(data), narrow, wide, zeros_too << 31 | offset)
    unpacked = unpack(Call.BIT_UNPACK, data + info, size, EWRAM, IWRAM + len(data))
    assert unpacked == total.to_bytes(size, "little")
