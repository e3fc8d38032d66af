"""Writing the text of a recording, which docs/formats.md describes."""

import base64
import functools
from collections.abc import Iterator

from gbaemu._base.errors import RecordingError
from gbaemu._machine.buttons import Button
from gbaemu._machine.changes import Hold
from gbaemu._recording import text_reader
from gbaemu._recording.kinds import MAX_STATES, MAX_UNPACKED, SPELLINGS, Attachments
from gbaemu._recording.timeline import Check, Entry, Timeline

_DATA_WIDTH = 64


def format_timeline(timeline: Timeline) -> str:
    """Return the text that `parse` reads back as `timeline`, or raise if it would refuse that."""
    if len(timeline.entries) > text_reader.MAX_ENTRIES:
        raise RecordingError(
            f"the recording has {len(timeline.entries):,} entries, "
            f"and a file may have {text_reader.MAX_ENTRIES:,}"
        )
    lines, attachments, last_hold = list(header_lines(timeline)), Attachments(), None
    for entry in timeline.entries:
        # A press that takes no time can still raise the keypad's interrupt, so it is kept.
        lines.append(entry_line(entry, attachments, exact=entry.at == last_hold))
        last_hold = entry.at if isinstance(entry.what, Hold) else last_hold
    if not attachments.within_limits():
        raise RecordingError(
            f"the recording loads more than {MAX_STATES:,} states or writes more than "
            f"{MAX_UNPACKED:,} bytes, which are a file's limits"
        )
    # What the entries need comes after them, so that a file that is cut off cannot pass for whole.
    lines.append(f"{timeline.end} end")
    lines += data_lines(bytes(timeline.start)) if timeline.start else ()
    lines += block_lines(attachments, 0)
    text = "\n".join(lines) + "\n"
    if len(text) > text_reader.MAX_BYTES:
        raise RecordingError(
            f"the recording is larger than a file's limit of {text_reader.MAX_BYTES:,} bytes"
        )
    return text


def header_lines(timeline: Timeline) -> Iterator[str]:
    """Yield the lines above the entries. The version is the lowest that has all that is used."""
    only_buttons = all(isinstance(entry.what, Hold | Check) for entry in timeline.entries)
    yield f"gbaemu-recording {1 if only_buttons and not timeline.notes else text_reader.VERSION}"
    for name, text in timeline.notes.items():
        yield f"note {name} {text}".rstrip()
    if timeline.rom_sha1:
        yield f"rom {timeline.rom_sha1}"
    if timeline.start is not None:
        yield "start embedded"


def entry_line(entry: Entry, attachments: Attachments, *, exact: bool) -> str:
    """Return an entry's line. `exact` spells out the cycle, as a frame's second buttons need."""
    at, what = entry
    if isinstance(what, Check):
        return f"{at} check {what.checksum:08x}"
    if isinstance(what, Hold):
        return f"{f'{at.frame}+{at.cycle}' if exact else at} {_button_names(what.buttons)}"
    return f"{at} {SPELLINGS[what.keyword].write(what, attachments)}"


def block_lines(attachments: Attachments, skipped: int) -> Iterator[str]:
    """Yield the lines of each block but the first `skipped`."""
    for number, content in attachments.blocks(skipped):
        yield f"block {number}"
        yield from data_lines(content)


def data_lines(content: bytes) -> Iterator[str]:
    """Yield `content` in Base64."""
    data = base64.b64encode(content).decode()
    for offset in range(0, len(data), _DATA_WIDTH):
        yield f"data {data[offset : offset + _DATA_WIDTH]}"


@functools.cache
def _button_names(mask: int) -> str:
    return "+".join(name for name, bit in Button.__members__.items() if mask & bit) or "-"
