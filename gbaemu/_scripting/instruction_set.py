"""Whether the code at an address is Thumb or ARM, where the user does not say."""

from typing import TYPE_CHECKING

from gbaemu._machine.memory import Addr

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_ALWAYS = 0xE  # the condition of most ARM instructions, in their top four bits
_WORDS_SAMPLED = 6


def _address_of(gba: "GBA", addr: Addr) -> tuple[int, int]:
    """Return the address as the guest would use it, and the same outside any mirror."""
    address = gba._address(addr) if isinstance(addr, str) else addr
    canonical, _ = gba._locate(address)
    return int(address), canonical


def _known_to_be_thumb(gba: "GBA", canonical: int) -> bool | None:
    if canonical % 4:
        return True
    if (mark := gba.symbols._source.code_map.at(canonical)) and mark[0] != "d":
        return mark[0] == "t"
    found = gba.symbols.at(canonical)
    if found is None:
        return None
    symbol, offset = found
    # Beyond a label, or inside a buffer that code was copied into, there can be anything.
    return symbol.thumb if symbol.thumb and (symbol.size or not offset) else None


def _unconditional(gba: "GBA", address: int, words: int) -> list[bool]:
    """Return whether each word, up to the region's end, would be unconditional ARM code."""
    _, remaining = gba._locate(address)
    return [top >> 4 == _ALWAYS for top in gba._read(address, min(4 * words, remaining))[3::4]]


def function_entry(gba: "GBA", function: Addr) -> int:
    """Return a function's address, with bit 0 set if it is Thumb code."""
    address, canonical = _address_of(gba, function)
    thumb = _known_to_be_thumb(gba, canonical)
    if thumb is None:
        # The flags mean nothing on entry, so no ARM function begins by testing them.
        thumb = not any(_unconditional(gba, address, 1))
    return address | thumb


def code_start(gba: "GBA", addr: Addr, thumb: bool | None) -> tuple[int, bool]:
    """Return the address of the instruction at `addr`, and whether that is Thumb code."""
    address, canonical = _address_of(gba, addr)
    if thumb is None:
        thumb = gba.cpu.thumb if address == gba.cpu.pc else _known_to_be_thumb(gba, canonical)
    if thumb is None:
        words = _unconditional(gba, address, _WORDS_SAMPLED)
        found = gba.symbols.at(canonical)
        if found and found[0].thumb is False and found[0].size and any(words):
            thumb = False
        else:
            thumb = sum(words) < min(2, len(words))
    return address & ~(1 if thumb else 3), bool(thumb)
