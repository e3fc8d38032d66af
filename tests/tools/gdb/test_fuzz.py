"""Any packets, in any pieces: the server answers each, and goes on."""

import re
import socket

from hypothesis import given
from hypothesis import strategies as st

from gbaemu import DEMO_ROM, GBA
from gbaemu._tools.gdb.server import Server

PLACES = ["0", "18", "3fff", "2000000", "3007ffc", "4000208", "4000301", "5000001", "8000000"]
numbers = st.sampled_from([*PLACES, "e000000", "1", "2", "4", "f", "10", "19", "f" * 8, "f" * 16])
words = st.sampled_from(["1f000000", "3f000000", "12000000", "01000008"]) | st.binary(
    min_size=4, max_size=4
).map(bytes.hex)
commands = st.lists(
    st.sampled_from(["buttons", "press", "frames", "last", "faults", "off", "reset", "a", "+", "2"])
    | st.text(max_size=2).filter(lambda text: not text.isdigit()),
    max_size=3,
).map(lambda words: " ".join(words).encode(errors="replace").hex())
packets = st.one_of(
    st.sampled_from(["?", "g", "s", "c", "bs", "bc", "vCont;s", "S05", "qSupported:swbreak+"]),
    st.builds("{}{}".format, st.sampled_from("pcs"), numbers),
    st.builds("P{}={}".format, numbers, words),
    st.builds("G{}".format, st.lists(words, min_size=17, max_size=17).map("".join)),
    st.builds("m{},{}".format, numbers, numbers),
    st.builds("M{},4:{}".format, numbers, words),
    st.builds("X{},{}:{}".format, numbers, numbers, st.text("a}\x03\xff", max_size=4)),
    st.builds("{}{},{},{}".format, st.sampled_from("ZZz"), st.integers(0, 5), numbers, numbers),
    st.builds("qXfer:features:read:target.xml:{},{}".format, numbers, numbers),
    st.builds("qRcmd,{}".format, commands),
    st.text("mMXZpPqv,:;=0f}*\xe9", max_size=8),
)


def framed(packet):
    return b"$%b#%02x" % (packet, sum(packet) % 256)


def answer_to(server, client, data, cut):
    """The first packet that is no console output. A run is interrupted after a frame."""
    client.sendall(data[:cut])
    server.serve(0)
    client.sendall(data[cut:])
    received = b""
    for _ in range(1000):
        server.serve(0)
        server.advance(draw=False)
        if server.running:
            client.sendall(b"\x03")
        try:
            received += client.recv(1 << 20)
        except TimeoutError:
            continue
        if match := re.search(rb"\$(?!O[^K])([^#]*)#..", received):
            assert match[0] == framed(match[1])
            return match[1]
    raise AssertionError(f"{data} has no answer")


@given(st.lists(st.tuples(st.text("+x0#", max_size=3), packets, st.integers(0, 9)), max_size=10))
def test_each_packet_has_an_answer(exchanges):
    with GBA(DEMO_ROM) as gba, Server(gba, 0, lambda line: None) as server:
        port = int(server.address.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port), timeout=0.01) as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for noise, packet, cut in exchanges:
                answer_to(server, client, noise.encode() + framed(packet.encode("latin-1")), cut)
            assert answer_to(server, client, framed(b"m8000000,4"), 0) == (
                gba.mem.read(0x08000000, 4).hex().encode()
            )
