"""Writing a recording's file while it is being made, so that a kill loses a second at most."""

import time
from pathlib import Path

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, check_writable, naming, write_atomically
from gbaemu._machine.changes import Hold
from gbaemu._machine.state import State
from gbaemu._recording.kinds import Attachments
from gbaemu._recording.text_writer import block_lines, data_lines, entry_line, header_lines
from gbaemu._recording.timeline import UNFINISHED, Entry, Timeline, own_notes
from gbaemu._recording.track import Node, Past

_MOST_FRAMES = 60
_MOST_SECONDS = 1.0


class Journal:
    """Appends what is new, and cuts off what a loaded state has taken back.

    The file is a recording at all times. It has each block above the first line that uses it.
    """

    def __init__(self, path: StrPath) -> None:
        check_writable(path, Kind.RECORDING)
        self.path = Path(path).absolute()
        self._frames = 0
        self._updated = time.monotonic()
        self._broken = False
        self._start: State | None = None
        self._attachments = Attachments()
        # The nodes in the file. `_marks` has its size and its number of blocks before each, and
        # after the last.
        self._nodes: list[Node] = []
        self._marks: list[tuple[int, int]] = []

    def count_frame(self) -> bool:
        """Count a frame, and return whether an update is due."""
        self._frames += 1
        due = self._frames >= _MOST_FRAMES or time.monotonic() - self._updated >= _MOST_SECONDS
        return due and not self._broken

    def update(self, past: Past, buttons: int) -> None:
        """Make the file hold `past`, at whose end `buttons` are held."""
        self._frames, self._updated = 0, time.monotonic()
        try:
            if past.start is not self._start or not self.path.exists():
                self._write_head(past.start)
            self._append(past, buttons)
        except OSError:
            self._broken = True  # it is told once, and closing tries again with the whole file
            raise
        except BaseException:
            self._start = None  # the marks may be ahead of the file
            raise

    def _write_head(self, start: State) -> None:
        notes = {**own_notes(), UNFINISHED: "the recorder was not closed"}
        head = header_lines(Timeline(rom_sha1=start.rom_sha1, start=start, notes=notes))
        data = _encode([*head, *data_lines(bytes(start))])
        write_atomically(self.path, data, Kind.RECORDING)
        self._start, self._nodes, self._marks = start, [], [(len(data), 0)]

    def _append(self, past: Past, buttons: int) -> None:
        new, node = [], past.last
        while node and not (node.depth < len(self._nodes) and self._nodes[node.depth] is node):
            new.append(node)
            node = node.previous
        kept = node.depth + 1 if node else 0
        del self._nodes[kept:], self._marks[kept + 1 :]
        offset, blocks = self._marks[-1]
        self._attachments.keep_first(blocks)
        data = bytearray()
        for node in reversed(new):
            lines = [entry_line(entry, self._attachments, exact=True) for entry in node.entries()]
            data += _encode([*block_lines(self._attachments, self._marks[-1][1]), *lines])
            self._nodes.append(node)
            self._marks.append((offset + len(data), len(self._attachments)))
        # A recording lasts until its last line. The next update takes this one back.
        data += _encode([entry_line(Entry(past.end, Hold(buttons)), self._attachments, exact=True)])
        with naming(self.path), self.path.open("rb+") as file:
            file.truncate(offset)
            file.seek(offset)
            file.write(data)


def _encode(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
