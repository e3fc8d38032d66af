"""Packets over a socket: their framing, checksums and acknowledgements."""

import re
import socket
from collections.abc import Iterator
from contextlib import suppress

PACKET_SIZE = 0x4000
INTERRUPT = b"\x03"

_TOKEN = re.compile(rb"\$([^$#]*)#([^$]{2})|[-\x03]|\$[^$#]*(?:#[^$]?)?\Z|\$[^$#]*", re.DOTALL)
# Any web page can have a browser post to a port of this computer, with packets in the body.
_HTTP = re.compile(rb"[A-Z]{3,7} /")
_SPECIAL = re.compile(rb"[$#}*]")
_ESCAPED = re.compile(rb"\}(.)", re.DOTALL)
_SEND_SECONDS = 5


def _checksum(data: bytes) -> bytes:
    return b"%02x" % (sum(data) % 256)


def unescape(data: bytes) -> bytes:
    """Return the bytes of binary data in a packet."""
    return _ESCAPED.sub(lambda match: bytes([match[1][0] ^ 0x20]), data)


class Connection:
    """One client. Whatever goes wrong with its socket only sets `closed`."""

    def __init__(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.settimeout(_SEND_SECONDS)
        self.socket = client
        self.closed = False
        self.acknowledges = True
        self.has_spoken = False
        """Whether it has sent a valid packet."""
        self._unfinished = b""
        self._last_sent = b""

    def receive(self) -> Iterator[bytes]:
        """Read from the socket, which must be ready, and yield each packet and each INTERRUPT."""
        data = b""
        with suppress(OSError):
            data = self.socket.recv(PACKET_SIZE)
        if not data or (not self.has_spoken and _HTTP.match(data)):
            self.close()
            return
        data, self._unfinished = self._unfinished + data, b""
        for token in _TOKEN.finditer(data):
            if self.closed:
                return
            if token[0] == INTERRUPT:
                yield INTERRUPT
            elif token[0] == b"-":
                self._write(self._last_sent if self.acknowledges else b"")
            elif token[2] is None and token.end() == len(data) and len(token[0]) < 2 * PACKET_SIZE:
                self._unfinished = token[0]
            elif token[2] is None or token[2].lower() != _checksum(token[1]):
                self._write(b"-" * self.acknowledges)
            else:
                self.has_spoken = True
                self._write(b"+" * self.acknowledges)
                yield token[1]

    def send(self, text: str) -> None:
        """Send a packet."""
        data = _SPECIAL.sub(lambda match: b"}%c" % (match[0][0] ^ 0x20), text.encode())
        self._last_sent = b"$%b#%b" % (data, _checksum(data))
        self._write(self._last_sent)

    def print(self, text: str) -> None:
        """Show lines in gdb's console. That is allowed while gdb waits for a stop or a monitor."""
        data = f"{text}\n".encode(errors="backslashreplace")
        for start in range(0, len(data), 1024):
            self.send(f"O{data[start : start + 1024].hex()}")

    def _write(self, data: bytes) -> None:
        try:
            self.socket.sendall(data)
        except OSError:
            self.close()

    def close(self) -> None:
        """Hang up."""
        self.closed = True
        self.socket.close()
