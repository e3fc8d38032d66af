"""Several players at one window: their linked machines, and who controls which."""

import hashlib
from pathlib import Path

import pygame

from gbaemu import Button, Link, LinkState, StateError
from gbaemu._tools.play.controls import KEYBOARD, Controls
from gbaemu._tools.play.game import Game

_SECOND_KEYBOARD = KEYBOARD - 1
_SECOND_KEYS = {
    pygame.K_PERIOD: Button.A,
    pygame.K_COMMA: Button.B,
    pygame.K_u: Button.L,
    pygame.K_o: Button.R,
    pygame.K_RSHIFT: Button.START,
    pygame.K_SLASH: Button.SELECT,
    pygame.K_i: Button.UP,
    pygame.K_k: Button.DOWN,
    pygame.K_j: Button.LEFT,
    pygame.K_l: Button.RIGHT,
}


class LinkedGame(Game):
    """States, rewinding and resets take in all machines. `gba` is the first, which is heard."""

    def __init__(self, link: Link, prefix: Path, *, check_rom: bool = True) -> None:
        super().__init__(link[0], Path(f"{prefix}-{len(link)}p"), check_rom=check_rom)
        self.machines = self.whole = link

    def _rom_hash(self) -> str:
        return hashlib.sha256("".join(gba.cart.sha1 for gba in self.machines).encode()).hexdigest()

    def _is_of_another_rom(self, path: Path) -> bool:
        try:
            theirs = [state.rom_sha1 for state in LinkState(path).machines]
        except StateError:
            return True
        return theirs != [gba.cart.sha1 for gba in self.machines]


class LinkedControls(Controls):
    """Gamepads take the first seats, and the keyboard's two sets of keys the next."""

    def __init__(self, players: int) -> None:
        super().__init__()
        self._players = players
        self._pad_seats: dict[int, int] = {}
        self._keyboard_moves = 0

    def notice(self, event: pygame.event.Event) -> None:
        super().notice(event)
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            button = _SECOND_KEYS.get(event.key) if event.type == pygame.KEYDOWN else None
            self._set((_SECOND_KEYBOARD, "key", event.key), button)
        # A gamepad keeps its seat when another is unplugged.
        seats = {pad: seat for pad, seat in self._pad_seats.items() if pad in self._pads}
        for pad in self._pads:
            seats.setdefault(pad, min(set(range(len(self._pads))) - set(seats.values()), default=0))
        self._pad_seats = seats

    def _seats(self) -> dict[int, int]:
        free = [seat for seat in range(self._players) if seat not in self._pad_seats.values()]
        order = free + [seat for seat in range(self._players) if seat not in free]
        first, second = (order[(self._keyboard_moves + i) % self._players] for i in range(2))
        seats = {KEYBOARD: first, _SECOND_KEYBOARD: second, **self._pad_seats}
        return {device: seat % self._players for device, seat in seats.items()}

    def move_keyboard(self) -> str:
        self._keyboard_moves += 1
        seats = self._seats()
        return f"Arrows: player {seats[KEYBOARD] + 1}. IJKL: player {seats[_SECOND_KEYBOARD] + 1}"

    def take_each(self) -> list[int]:
        seats = self._seats()
        return [
            self._take({device for device, seat in seats.items() if seat == player})
            for player in range(self._players)
        ]
