"""Why the core reports a crash or a fault, and how a report puts it."""

from typing import NamedTuple

from gbaemu import _core


class Cause(NamedTuple):
    """What happened, and what a console does then. `reports.py` fills in the braces."""

    name: str
    kind: str
    what: str
    then: str


_OPEN_BUS = "gives whatever was last on the bus, usually an opcode"
_IGNORED = "ignores the write"
_HANGS = "hangs there"
_RESTARTS = "runs the BIOS from its start, which restarts the game"
_GARBAGE = "works with garbage, or does nothing"
_LEFT_OVER = "uses whatever earlier code, or a flash cartridge's menu, has left there"
_PROSE = {
    "UNDEFINED": ("undefined instruction 0x{value:X}", "retries it for ever"),
    "UNMAPPED_CODE": ("running unmapped memory at {address}", "runs whatever is on the bus"),
    "FATAL_LOG": ("printed {text!r}", ""),
    "NULL_JUMP": ("a jump through a null pointer", _RESTARTS),
    "NO_HANDLER": ("an interrupt with no handler (0x03007FFC holds null)", _RESTARTS),
    "BLANK_CODE": (
        "running RAM that was never written, at {address}",
        "runs on through its zeros, into whatever follows",
    ),
    "NONE": ("", ""),
    "NULL_READ": ("{read} through a null pointer, at {address}", "gives an opcode of the BIOS"),
    "NULL_WRITE": ("{write} through a null pointer, at {address}", _IGNORED),
    "UNMAPPED_READ": ("{read} from {address}, where there is no memory", _OPEN_BUS),
    "UNMAPPED_WRITE": ("{write} to {address}, where there is no memory", _IGNORED),
    "PAST_ROM": (
        "{read} from {address}, past the end of the ROM",
        "gives a part of the address, or what a flash cartridge has left there",
    ),
    "ROM_WRITE": ("{write} to {address}, which is ROM", _IGNORED),
    "BYTE_DOUBLED": (
        "{write} to {address}, which has no single bytes",
        "stores the byte in both halves of its halfword",
    ),
    "BYTE_IGNORED": ("{write} to {address}, which has no single bytes", _IGNORED),
    "MISALIGNED_READ": (
        "{read} from {address}, which is misaligned",
        "reads the aligned address below, and rotates the value: it gives 0x{value:08X}",
    ),
    "MISALIGNED_WRITE": (
        "{write} to {address}, which is misaligned",
        "writes to the aligned address below",
    ),
    "MISALIGNED_DMA": ("{dma}, but {address} is misaligned", "uses the aligned address below"),
    "WRITE_ONLY": ("{read} from {address}, which is write-only", "does not give what was written"),
    "READ_ONLY": ("{write} to {address}, which is read-only", _IGNORED),
    "WIDE_SAVE_READ": (
        "{read} from {address}, though the save chip has only single bytes",
        "repeats one byte",
    ),
    "WIDE_SAVE_WRITE": (
        "{write} to {address}, though the save chip has only single bytes",
        "stores one byte of it",
    ),
    "DMA_SOURCE": ("{dma}, but that channel cannot read there", "copies garbage"),
    "DMA_DESTINATION": (
        "{dma}, but that channel cannot write there",
        "loses the data, or writes it elsewhere",
    ),
    "STACK_INTO_DATA": (
        "the {mode} stack grew to {sp}, {depth} bytes {below}",
        "lets the two overwrite each other",
    ),
    "STACK_INTO_STACK": (
        "the {mode} stack grew to {sp}, {depth} bytes into the {other_mode} stack",
        "overwrites that stack's return addresses and variables",
    ),
    "WAIT_NOT_ENABLED": ("{call} waits for {awaited}, which IE does not enable", _HANGS),
    "WAIT_NOT_REQUESTED": ("{call} waits for {awaited}, which {device}", _HANGS),
    "WAIT_MASKED": (
        "{call} waits for {awaited} while the CPSR masks interrupts, as it does in a handler",
        _HANGS,
    ),
    "WAIT_NOT_ACKNOWLEDGED": (
        "{call} waits for {awaited}, but the handler does not acknowledge it both in IF and "
        "at 0x03007FF8",
        _HANGS,
    ),
    "WAIT_IN_LOOP": ("a loop waits for {address} to change, but no interrupt can come", _HANGS),
    "DIVIDING_CALL": ("a division by zero, with {call}", "hangs in the BIOS for most dividends"),
    "DIVIDING_ROUTINE": ("a division by zero", "goes on with a meaningless quotient"),
    "NO_SUCH_CALL": ("BIOS {call}, which does not exist", "jumps to a garbage address"),
    "CALL_UNSHIFTED": (
        "an ARM swi with its number in the low bits, and not in bits 16 to 23",
        "calls SoftReset",
    ),
    "CALL_SOURCE": ("{call} from {address}, where there is nothing to read", _GARBAGE),
    "CALL_DESTINATION": ("{call} to {address}, where it cannot write", "loses the data"),
    "CALL_MISALIGNED": ("{call} with {address}, which is misaligned", "shifts or garbles the data"),
    "CALL_BYTES": (
        "{call} to {address}, which has no single bytes: use the call for VRAM",
        "garbles the data",
    ),
    "CALL_OVERRUN": (
        "{call} to {address} runs past the end of that memory",
        "wraps around, and overwrites its start",
    ),
    "CALL_COUNT": (
        "{call} to {address} with a count that is no multiple of 8 words",
        "rounds it up, and overwrites what follows",
    ),
    "CALL_HEADER": ("{call} from {address}, whose header is not of that format", "unpacks garbage"),
    "MISSED_VBLANK": (
        "{source} changed {address} on line {scanline}, after VBlank had ended",
        "draws the top of the frame from the old data and the rest from the new",
    ),
    "SPRITES_DROPPED": (
        "line {scanline} has too many sprites to draw sprite {value}; OAM was last written",
        "leaves out that sprite and those after it on the line",
    ),
    "UNSET_BRANCH": ("a branch depends on {unset}", _LEFT_OVER),
    "UNSET_ADDRESS": ("an address depends on {unset}", _LEFT_OVER),
    "UNSET_IO": ("{write} to {target} depends on {unset}", _LEFT_OVER),
}


def _kind(name: str) -> str:
    return name.lower().removesuffix("_pointer")


CAUSES = [Cause(name, _kind(kind), *_PROSE[name]) for name, kind, _ in _core.causes()]
"""By the core's number for each."""

KINDS = {_kind(kind): number for _, kind, number in _core.causes() if kind != "CRASH"}
"""The kinds of fault, with the core's number for each."""

USUAL_KINDS = tuple(kind for kind in KINDS if kind != "uninitialised")
"""Those that are looked for unless others are named. That one slows a machine many times over."""
