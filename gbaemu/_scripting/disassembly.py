"""Guest code as text, by Capstone, with the names of symbols."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from gbaemu._base.errors import AddressError
from gbaemu._base.extras import require
from gbaemu._base.integers import WORD, integer
from gbaemu._machine.memory import Addr
from gbaemu._scripting.instruction_set import code_start

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_MOST_INSTRUCTIONS = 1 << 20
# Thumb's BL is two halfwords, told by their top five bits.
_BL_FIRST, _BL_SECOND = 0b11110, 0b11111
_CONDITION = "(?:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
# Capstone knows every ARM. These are the mnemonics of the ARM7TDMI; the rest is shown as data.
_ARMV4T = re.compile(
    "(?:(?:and|eor|sub|rsb|add|adc|sbc|rsc|orr|mov|bic|mvn|lsl|lsr|asr|ror|rrx"
    "|mul|mla|[su]mull|[su]mlal)s?|tst|teq|cmp|cmn|adr|b|bl|bx|mrs|msr|svc|swpb?|push|pop"
    f"|(?:ldr|str)(?:b?t?|h)|ldrs[bh]|(?:ldm|stm)(?:ib|da|db)?|cdp|mcr|mrc|(?:ldc|stc)l?){_CONDITION}"
)
_BRANCH = re.compile(f"bl?{_CONDITION}")
_NARROW_LOAD = re.compile(f"ldrs?[bh]{_CONDITION}")
_PC_RELATIVE = re.compile(r"\[pc(?:, #(-?\w+))?\]$")


def disassemble(gba: "GBA", addr: Addr, count: int, thumb: bool | None) -> str:
    """See `GBA.disassemble`."""
    count = integer(count, "count", 0, _MOST_INSTRUCTIONS)
    address, thumb = code_start(gba, addr, thumb)
    _, remaining = gba._locate(address)
    end = address + remaining
    rows: list[tuple[int, str, bytes]] = []
    while len(rows) < count and (code := _fetch(gba, address, end, thumb)):
        rows.append((address, gba.symbols._label(address), code))
        address += len(code)
    if count and not rows:
        raise AddressError(f"the instruction at 0x{address:08X} crosses the end of its region")

    width = max((len(label) + 1 for _, label, _ in rows if label), default=-1) + 1
    return "\n".join(
        f"{address:08X}  {label:<{width}}{_opcodes(code, thumb):<11}"
        + _instruction(gba, address, code, thumb)
        for address, label, code in rows
    )


def _fetch(gba: "GBA", address: int, end: int, thumb: bool) -> bytes:
    """Return the bytes of one instruction, or none at the region's end."""
    code = gba._read(address, min(4, end - address)) if address < end else b""
    is_pair = len(code) == 4 and (code[1] >> 3, code[3] >> 3) == (_BL_FIRST, _BL_SECOND)
    size = 2 if thumb and not is_pair else 4
    return code[:size] if len(code) >= size else b""


def _opcodes(code: bytes, thumb: bool) -> str:
    units = [code[:2], code[2:]] if thumb else [code]
    return " ".join(unit[::-1].hex().upper() for unit in units if unit)


@cache
def _decoder(thumb: bool) -> Any:
    capstone = require("capstone", "disasm")
    mode = capstone.CS_MODE_THUMB if thumb else capstone.CS_MODE_ARM
    decoder = capstone.Cs(capstone.CS_ARCH_ARM, mode)
    decoder.syntax = capstone.CS_OPT_SYNTAX_NOREGNAME  # r12, not ip
    return decoder


def _is_later_thumb(code: bytes) -> bool:
    """IT and the hints. Capstone must not see an IT, or it adds conditions to what follows."""
    return code[1] == 0xBF


def _instruction(gba: "GBA", address: int, code: bytes, thumb: bool) -> str:
    decoder = _decoder(thumb)
    found = None if thumb and _is_later_thumb(code) else next(decoder.disasm(code, address), None)
    if found is None or not _ARMV4T.fullmatch(found.mnemonic):
        return f"{'.hword' if len(code) == 2 else '.word':<7} 0x{code[::-1].hex()}"
    text = f"{found.mnemonic:<7} {found.op_str}".rstrip()
    if _BRANCH.fullmatch(found.mnemonic):
        note = gba.symbols._label(int(found.op_str.lstrip("#"), 0) % WORD)
    elif found.mnemonic.startswith("ldr") and (literal := _PC_RELATIVE.search(found.op_str)):
        pc = address + 4 & ~3 if thumb else address + 8
        note = _literal(gba, (pc + int(literal[1] or "0", 0)) % WORD, found.mnemonic)
    else:
        note = ""
    return f"{text:<26} ; {note}" if note else text


def _literal(gba: "GBA", address: int, mnemonic: str) -> str:
    """Return the constant that a load from beside the code brings."""
    if _NARROW_LOAD.fullmatch(mnemonic):
        return gba.symbols._describe(address)
    try:
        return "=" + gba.symbols._describe(gba.mem.u32[address])
    except AddressError:
        return ""
