"""Links of the guest programs in tests/roms/link."""

from gbaemu import Link
from tests.roms import Guest

# SIOCNT in normal mode
MASTER, FAST, WIDE = 0x0001, 0x0002, 0x1000
# and on the UART
CTS, EIGHT_BITS, FIFO, PARITY, SEND, RECEIVE = 0x0004, 0x0080, 0x0100, 0x0200, 0x0400, 0x0800
UART = 3 | EIGHT_BITS | SEND | RECEIVE

CHATS = {
    "multiplayer": [("chat_multiplayer",)] * 2,
    "four players": [("chat_multiplayer",)] * 4,
    "normal": [("chat_normal", MASTER), ("chat_normal", 0)],
    "child's clock": [("chat_normal", 0), ("chat_normal", MASTER | FAST)],
    "uart": [("chat_uart", UART | FIFO | CTS)] * 2,
}


def exchange(*calls, frames=3):
    """What each machine has reported, when each has run an entry with its arguments."""
    guests = [Guest("link/cable", *call) for call in calls]
    Link([guest.gba for guest in guests]).step(frames)
    return [guest.results for guest in guests]


def chat(name="multiplayer", *, head_start=0):
    """Machines that talk for ever. The last has run `head_start` instructions alone."""
    machines = [Guest("link/cable", *call).gba for call in CHATS[name]]
    machines[-1].step_instruction(head_start)
    return Link(machines)


def digest(link):
    return link.save_state().digest
