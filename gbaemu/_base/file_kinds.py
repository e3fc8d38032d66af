"""Telling what a file is: so as not to run it as a ROM, and not to replace it with another kind."""

import enum
import re
from pathlib import PurePath
from typing import NamedTuple

HEAD_SIZE = 4096  # as much of a file's start as `identify` looks at

STATE_MAGIC = b"\x89GBAEMU\n"
STATE_ARCHIVE_MEMBER = "gbaemu-states.json"  # the first in its zip file
LINK_STATE_MAGIC = b"\x89GBALNK\n"
NOCASH_SAVE_MAGIC = b"NocashGbaBackupMediaSavDataFile\x1a"
SHARKPORT_MAGIC = b"\x0d\0\0\0SharkPortSave"
GAMESHARK_SP_MAGIC = b"ADVSAVEG"
RZIP_MAGIC = b"#RZIPv"
VBA_NEXT_SAVE_SIZE = 0x22000


class Kind(enum.Enum):
    """The kinds of file. Each value is what a message calls one."""

    ROM = "a ROM"
    BIOS = "a BIOS"
    PATCH = "a patch"
    SYMBOLS = "a symbol file"
    SAVE = "a battery save"
    STATE = "a gbaemu state"
    STATE_ARCHIVE = "an archive of states"
    FOREIGN_STATE = "a state of another emulator"
    RECORDING = "an input recording"
    TASK = "a task"
    ARCHIVE = "an archive"
    PICTURE = "a picture"
    VIDEO = "a video"
    SOUND = "a sound file"
    OTHER = "another kind of file"

    @property
    def precious(self) -> bool:
        """Whether only a file of the same kind may replace it."""
        return self not in (Kind.PICTURE, Kind.VIDEO, Kind.SOUND, Kind.OTHER)


class Identity(NamedTuple):
    """What a file is, and what a message calls it."""

    kind: Kind
    description: str


def _signatures(kind: Kind, descriptions: dict[bytes, str]) -> dict[bytes, Identity]:
    return {pattern: Identity(kind, text or kind.value) for pattern, text in descriptions.items()}


# Regular expressions for the start of a file.
_SIGNATURES = {
    **_signatures(Kind.STATE_ARCHIVE, {b"PK\x03\x04.{26}" + STATE_ARCHIVE_MEMBER.encode(): ""}),
    **_signatures(Kind.STATE, {STATE_MAGIC: "", LINK_STATE_MAGIC: "a state of linked machines"}),
    **_signatures(Kind.ROM, {b"\x7fELF": "an ELF file", b".{4}\x24\xff\xae\x51\x69\x9a": ""}),
    **_signatures(Kind.PATCH, {b"PATCH|IPS32|UPS1|BPS1": ""}),
    **_signatures(
        Kind.SAVE,
        {
            NOCASH_SAVE_MAGIC: "a battery save of no$gba",
            SHARKPORT_MAGIC: "a SharkPort save",
            GAMESHARK_SP_MAGIC: "a GameShark SP save",
        },
    ),
    **_signatures(
        Kind.FOREIGN_STATE,
        {
            b"RASTATE": "a state of RetroArch",
            b"NocashSnapshotFile": "a state of no$gba",
            b"NBSS": "a state of NanoBoyAdvance",
        },
    ),
    **_signatures(
        Kind.ARCHIVE,
        {
            b"VBM\x1a": "a movie of VisualBoyAdvance",
            b"PK\x03\x04|PK\x05\x06": "a zip archive",
            b"\x1f\x8b\x08": "a gzip archive",
            b"7z\xbc\xaf\x27\x1c": "a 7-Zip archive",
            b"Rar!\x1a\x07": "a RAR archive",
            b"\xfd7zXZ\0": "an xz archive",
            b"BZh[1-9]1AY&SY": "a bzip2 archive",
            b"\\(\xb5/\xfd": "a Zstandard archive",
            b".{257}ustar[\0 ]": "a tar archive",
        },
    ),
    **_signatures(
        Kind.PICTURE,
        {
            b"\x89PNG\r\n": "a PNG picture",
            b"\xff\xd8\xff[\xdb\xe0\xe1]": "a JPEG picture",
            b"GIF8[79]a": "a GIF picture",
            b"RIFF.{4}WEBP": "a WebP picture",
        },
    ),
    **_signatures(Kind.VIDEO, {b"\0\0..ftyp": "an MP4 video"}),
    **_signatures(Kind.SOUND, {b"RIFF.{4}WAVE": "a WAV file"}),
    **_signatures(Kind.RECORDING, {b"(?:\xef\xbb\xbf)?gbaemu-recording": ""}),
    **_signatures(
        Kind.OTHER,
        {
            RZIP_MAGIC: "a compressed save or state of RetroArch",
            b"version https://git-lfs": "a Git LFS pointer, for which 'git lfs pull' gets the file",
            b"(?:\xef\xbb\xbf)?\\s*<(?i:!doctype|html|head|\\?xml)": "an HTML or XML page",
            b"%PDF-": "a PDF document",
            b"MZ.{76}This program": "a Windows program",
            b"NES\x1a": "a ROM of the NES",
            b".{260}\xce\xed\x66\x66\xcc\x0d": "a ROM of the Game Boy or Game Boy Color",
            b".{192}\x24\xff\xae\x51\x69\x9a": "a ROM of the Nintendo DS",
        },
    ),
}
_SUFFIXES = {
    Kind.ROM: r"gba|agb|mb",
    Kind.SAVE: r"sav|srm|sa[1-4]|sps|xps|gsv|fla|eep",
    Kind.STATE: r"state",
    Kind.FOREIGN_STATE: r"ss[0-9]|sgm|state[0-9]+",
    Kind.SYMBOLS: r"sym|map",
    Kind.TASK: r"toml",
}
# The chips' sizes, perhaps with mGBA's clock after them.
_SAVE_SIZES = {
    size + footer for size in (0x200, 0x2000, 0x8000, 0x10000, 0x20000) for footer in (0, 16)
} | {VBA_NEXT_SAVE_SIZE}
_CONTROL_CHARACTERS = re.compile(b"[\0-\x08\x0e-\x19\x1c-\x1f\xff]")
_ARM_BRANCH = 0xEA  # the last byte of the instruction with which a ROM's header begins


def identify_content(head: bytes) -> Identity | None:
    """Return what a file is, if its first `HEAD_SIZE` bytes leave no doubt."""
    for pattern, identity in _SIGNATURES.items():
        if re.match(pattern, head, re.DOTALL):
            return identity
    return None


def kind_by_name(name: str) -> Kind | None:
    """Return what a file's suffix says that it is."""
    suffix = PurePath(name).suffix[1:].lower()
    return next((kind for kind, ends in _SUFFIXES.items() if re.fullmatch(ends, suffix)), None)


def identify(head: bytes, size: int, name: str) -> Identity | None:
    """Return what a file is, or probably is. A raw save has nothing to show but name and size."""
    named, found = kind_by_name(name), identify_content(head)
    if named is Kind.STATE and head.startswith((RZIP_MAGIC, b"\x89PNG")):
        named = Kind.FOREIGN_STATE  # RetroArch's suffix is the same as ours
    # mGBA's states are PNG pictures, and VisualBoyAdvance's are gzip files.
    if found and named is not Kind.FOREIGN_STATE and (found.kind.precious or named is None):
        return found
    if named is None and not is_text(head):
        if starts_like_a_rom(head):
            named = Kind.ROM
        elif size in _SAVE_SIZES:
            named = Kind.SAVE
    return named and Identity(named, named.value)


def is_text(head: bytes) -> bool:
    """Return whether a file begins as text does, in any encoding."""
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "ignore").encode("ascii", "ignore")
    return bool(head) and not _CONTROL_CHARACTERS.search(head)


def starts_like_a_rom(head: bytes) -> bool:
    """Return whether the first instruction is a branch, as that of a ROM with a header is."""
    return len(head) > 3 and head[3] == _ARM_BRANCH


def has_size_of_a_save(size: int) -> bool:
    """Return whether emulators write battery saves of that many bytes."""
    return size in _SAVE_SIZES
