"""Guest code as text, by Capstone, with the names of symbols."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from gbaemu._base.errors import AddressError
from gbaemu._base.extras import require
from gbaemu._base.integers import WORD, integer
from gbaemu._debugging.snapshot import Program, Snapshot
from gbaemu._machine.memory import Addr
from gbaemu._scripting.instruction_set import code_start
from gbaemu._symbols.marks import CodeMap

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_MOST_INSTRUCTIONS = 1 << 20
_DIRECTIVES = {1: ".byte", 2: ".hword", 4: ".word"}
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
    code_map = gba.symbols._source.code_map if thumb is None else CodeMap([])
    address, is_thumb = code_start(gba, addr, thumb)
    _, remaining = gba._locate(address)
    memory, end = Program(gba), address + remaining
    rows: list[tuple[int, str, str]] = []
    while len(rows) < count:
        letter, mark_end = code_map.at(address) or ("t" if is_thumb else "a", end)
        is_thumb = letter == "t" if letter != "d" else is_thumb
        if letter == "d":
            size = next(n for n in (4, 2, 1) if address % n == 0 and address + n <= mark_end)
            code = memory.read(address, size) if address + size <= end else b""
        else:
            code = _fetch(memory, address, end, is_thumb)
        if not code:
            break
        text = (
            _data(memory, code) if letter == "d" else _instruction(memory, address, code, is_thumb)
        )
        opcodes = _opcodes(code, letter == "t")
        rows.append((address, gba.symbols._label(address), f"{opcodes:<11}{text}"))
        address += len(code)
    if count and not rows:
        raise AddressError(f"the instruction at 0x{address:08X} crosses the end of its region")

    width = max((len(label) + 1 for _, label, _ in rows if label), default=-1) + 1
    return "\n".join(f"{address:08X}  {label:<{width}}{text}" for address, label, text in rows)


def describe_instruction(memory: Program | Snapshot, address: int, thumb: bool) -> str:
    """Return one instruction for a report, or just its opcode without the extra `disasm`."""
    code = _fetch(memory, address, address + 4, thumb)
    with suppress(ModuleNotFoundError):
        return " ".join(_instruction(memory, address, code, thumb).split())
    return _opcodes(code, thumb)


def _data(memory: Program | Snapshot, data: bytes, named: bool = True) -> str:
    text = f"{_DIRECTIVES[len(data)]:<7} 0x{data[::-1].hex()}"
    label = memory.symbols._label(int.from_bytes(data, "little")) if named else ""
    return f"{text:<26} ; {label}" if label else text


def _fetch(memory: Program | Snapshot, address: int, end: int, thumb: bool) -> bytes:
    """Return the bytes of one instruction, or none at the region's end."""
    code = memory.read(address, min(4, end - address)) if address < end else b""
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


def _instruction(memory: Program | Snapshot, address: int, code: bytes, thumb: bool) -> str:
    decoder = _decoder(thumb)
    found = None if thumb and _is_later_thumb(code) else next(decoder.disasm(code, address), None)
    if found is None or not _ARMV4T.fullmatch(found.mnemonic):
        return _data(memory, code, named=False)
    text = f"{found.mnemonic:<7} {found.op_str}".rstrip()
    if _BRANCH.fullmatch(found.mnemonic):
        note = memory.symbols._label(int(found.op_str.lstrip("#"), 0) % WORD)
    elif found.mnemonic.startswith("ldr") and (literal := _PC_RELATIVE.search(found.op_str)):
        pc = address + 4 & ~3 if thumb else address + 8
        note = _literal(memory, (pc + int(literal[1] or "0", 0)) % WORD, found.mnemonic)
    else:
        note = ""
    return f"{text:<26} ; {note}" if note else text


def _literal(memory: Program | Snapshot, address: int, mnemonic: str) -> str:
    """Return the constant that a load from beside the code brings."""
    if _NARROW_LOAD.fullmatch(mnemonic):
        return memory.symbols._describe(address)
    try:
        return "=" + memory.symbols._describe(int.from_bytes(memory.read(address, 4), "little"))
    except AddressError:
        return ""
