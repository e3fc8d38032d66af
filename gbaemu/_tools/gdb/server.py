"""Waiting for gdb on the loopback interface, one connection at a time."""

import select
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

from gbaemu import GBA
from gbaemu._debugging.fault_list import Acceptance
from gbaemu._tools.gdb.connection import Connection
from gbaemu._tools.gdb.session import Session
from gbaemu._tools.gdb.target import Target

_HOST = "127.0.0.1"  # the protocol has no password, so no other computer may reach it


class Server:
    """Its owner calls `serve` and, while it is `running`, `advance`. Port 0 is any free one."""

    def __init__(
        self, gba: GBA, port: int, say: Callable[[str], None], accepted: Sequence[Acceptance] = ()
    ) -> None:
        try:
            self._listener = socket.create_server((_HOST, port))
        except OSError as error:
            reason = (error.strerror or str(error)).partition(" (")[0].lower()
            raise OSError(f"cannot wait for gdb on port {port}: {reason}") from None
        self._listener.setblocking(False)
        self.address = f"{_HOST}:{self._listener.getsockname()[1]}"
        self.target = Target(gba, accepted, self._forward)
        self.killed = False
        """Whether gdb has asked to end the program."""
        self.was_left = False
        """Whether a gdb has been here and gone, and no other has come."""
        self._say = say
        self._session: Session | None = None
        say(f"gbaemu: waiting for gdb: target remote {self.address}")

    @property
    def running(self) -> bool:
        """Whether gdb has let the program go on."""
        return self._session is not None and self._session.running

    def serve(self, seconds: float) -> None:
        """Answer gdb for so long, or until it lets the program go on or leaves."""
        deadline = time.monotonic() + seconds
        while True:
            session = self._session
            sockets = [self._listener, *([session.connection.socket] if session else [])]
            wait = 0 if self.running else max(deadline - time.monotonic(), 0)
            ready = select.select(sockets, [], [], wait)[0]
            if session and session.connection.socket in ready:
                session.receive()
                self.was_left &= not session.connection.has_spoken
                self._end_if_closed()
            elif ready:
                self._accept()
            if self.running or self.killed or time.monotonic() >= deadline:
                return

    def advance(self, *, draw: bool = True) -> None:
        """Run to the end of the frame, or until the program stops."""
        if self._session and self._session.running:
            self._session.advance(draw=draw)
            self._end_if_closed()

    def _accept(self) -> None:
        with suppress(OSError):  # it has hung up already
            client, _ = self._listener.accept()
            if self._session and self._session.connection.has_spoken:
                client.close()
                return
            self._end()  # one that says nothing must not keep gdb out
            self._session = Session(Connection(client), self.target)
            self.target.attach()

    def _forward(self, line: str) -> None:
        if self._session:
            self._session.say(line)

    def _end_if_closed(self) -> None:
        if self._session and self._session.connection.closed:
            self._end()

    def _end(self) -> None:
        session, self._session = self._session, None
        if session is None:
            return
        session.connection.close()
        self.target.detach()
        self.killed = session.killed
        if session.connection.has_spoken and not self.killed:
            self.was_left = True
            self._say(f"gbaemu: gdb has left, and may come back to {self.address}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._session:
            self._session.connection.close()
        self._listener.close()
