"""The server against clients that are no gdb."""

import random
import re
import socket

import pytest

from gbaemu import DEMO_ROM, GBA
from gbaemu._tools.cli import main
from gbaemu._tools.gdb.server import Server


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=20)
        self.received = b""

    def send(self, packet):
        self.socket.sendall(b"$%b#%02x" % (packet, sum(packet) % 256))

    def answer(self):
        """The next packet that is no console output."""
        while not (match := re.search(rb"\$(?!O[^K])([^#]*)#..", self.received)):
            data = self.socket.recv(65536)
            assert data, "the server has hung up"
            self.received += data
        self.received = self.received[match.end() :]
        return match[1]

    def ask(self, packet):
        self.send(packet)
        return self.answer()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.socket.close()


@pytest.fixture
def port(serve):
    return serve("gdb", "--port").port


def test_ctrl_c_and_a_dropped_connection(port):
    with Client(port) as client:
        assert client.ask(b"M2030000,2:beef") == b"OK"
        client.send(b"c")
        client.socket.sendall(b"\x03")
        assert client.answer().startswith(b"T02")
        assert client.ask(b"Z2,2030000,4") == b"OK"
        client.send(b"c")
        client.socket.sendall(b"$m20300")
    with Client(port) as client:
        assert client.ask(b"m2030000,2") == b"beef"
        assert client.ask(b"g") == client.ask(b"g")


def test_malformed_packets_change_nothing(port):
    malformed = [b"m", b"mzz,4", b"m10000000,4", b"m" + b"f" * 16 + b",4", b"M2000000,4:00", b"G00"]
    malformed += [b"M8000000,1:00", b"X2000000,9:ab", b"P99=00000000", b"p-1", b"Z2,0,0", b"Z9,0,0"]
    malformed += [b"Z2,3007fff,ffffffff", b"Z0,ffffffffff,2", b"qRcmd,zz", b"vCont;", b"cq", b"kk"]
    with Client(port) as client:
        before = client.ask(b"g"), client.ask(b"m2000000,100")
        assert {packet: client.ask(packet) for packet in malformed} == dict.fromkeys(
            malformed, b"E01"
        )
        assert client.ask(b"\xffwhat") == b""
        assert len(client.ask(b"m8000000,ffffffff")) <= 0x4000
        noise = random.Random(0).randbytes(20_000).replace(b"#", b"")
        client.socket.sendall(b"$s#00$" + b"m" * 200_000 + noise.replace(b"-", b"") + b"$")
        assert (client.ask(b"g"), client.ask(b"m2000000,100")) == before


def test_a_browser_and_a_second_client_are_turned_away(port):
    with Client(port) as browser:
        browser.socket.sendall(b"POST / HTTP/1.1\r\n\r\n$k#6b")
        assert browser.socket.recv(99) == b""
    with Client(port), Client(port) as client:  # the first says nothing
        assert client.ask(b"?").startswith(b"T05")
        with Client(port) as second:
            assert second.socket.recv(99) == b""
        assert client.ask(b"bs") == b"T05replaylog:begin;thread:1;"


def test_it_listens_on_loopback_and_names_a_port_that_is_taken(capsys):
    with Server(GBA(DEMO_ROM), 0, print) as server:
        host, port = server._listener.getsockname()
        assert host == "127.0.0.1"
        assert main(["gdb", "--port", str(port)]) == 2
    assert f"cannot wait for gdb on port {port}: " in capsys.readouterr().err
