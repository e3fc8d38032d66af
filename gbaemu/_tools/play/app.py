"""The loop that ties a game to the window, the speaker and the controls, in real time."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import pygame

from gbaemu import GBAError, NoFrameError
from gbaemu._base.text import printable
from gbaemu._tools.play.controls import Controls, Shuttle
from gbaemu._tools.play.game import Game
from gbaemu._tools.play.linked import LinkedControls
from gbaemu._tools.play.pacer import Pacer
from gbaemu._tools.play.speaker import Speaker
from gbaemu._tools.play.window import Window

_FAST_FORWARD = 8  # frames a tick
_REWIND_TICKS = 4  # for each step back
_GDB_SECONDS = 0.014  # of each tick, in which a stopped game answers gdb


@contextmanager
def open_window(
    game: Game, scale: int, *, mute: bool, say: Callable[[str], None]
) -> Iterator["App"]:
    """Open the window and the speaker for the time of a `with` block."""
    try:
        app = App(game, scale, mute, say)
        with warnings.catch_warnings():  # a player looks at the window, not at the terminal
            warnings.showwarning = lambda message, *_, **__: app.tell(str(message))
            yield app
    finally:
        pygame.quit()


class App:
    """A game in its window."""

    def __init__(self, game: Game, scale: int, mute: bool, say: Callable[[str], None]) -> None:
        self._game = game
        self._frames: int | None = None
        self._say = say
        players = len(game.machines)
        self._window = Window(f"{printable(game.gba.cart.title) or 'ROM'} - gbaemu", scale, players)
        self._controls = Controls() if players == 1 else LinkedControls(players)
        self._speaker: Speaker | None = None
        try:
            self._speaker = Speaker()
        except pygame.error as error:
            if not mute:
                say(f"gbaemu: playing without sound: {error}")
        self._muted = mute
        self._paused = False
        self._quit = False
        self._ticks = 0

    def run(self, frames: int | None) -> None:
        """Play until the window is closed or `frames` have been played."""
        self._frames = frames
        pacer = Pacer()
        while not self._quit:
            for event in pygame.event.get():
                self._controls.notice(event)
                if event.type == pygame.QUIT:
                    self._quit = True
                elif event.type == pygame.KEYDOWN:
                    self._guarded(self._command, event.key)
            status = self._tick()
            for index, gba in enumerate(self._game.machines):
                with suppress(NoFrameError):  # a loaded state may have no picture: keep the last
                    self._window.set_picture(gba.screen(), index)
            self._window.draw(status)
            pacer.wait()

    def _tick(self) -> str:
        """Let one sixtieth of a second pass, and return the status to show."""
        self._ticks += 1
        if debugger := self._game.debugger:
            debugger.serve(_GDB_SECONDS * self._game.is_stopped)
            self._quit |= debugger.killed
            if self._game.is_stopped:
                return f"Waiting for gdb on {debugger.address}"
        if self._controls.holds(Shuttle.REWIND):
            if self._ticks % _REWIND_TICKS == 0:
                self._game.rewind()
            return "<< Rewind"
        if self._paused:
            return f"Paused at frame {self._game.gba.frame_count}"
        if self._controls.holds(Shuttle.FAST_FORWARD):
            self._guarded(self._advance, _FAST_FORWARD)
            return ">> Fast-forward"
        self._guarded(self._advance, 1)
        return ""

    def _advance(self, frames: int) -> None:
        buttons = self._controls.take_each()
        audible = frames == 1 and not self._muted and not self._paused
        if self._frames is not None:
            frames = min(frames, self._frames - self._game.frames_played)
            self._quit |= self._game.frames_played + frames >= self._frames
        for left in reversed(range(frames)):
            # A linked machine may have begun its picture a frame before the first one did.
            self._game.advance(*buttons, render=left < min(len(buttons), 2))
        samples = self._game.gba.read_audio()
        if self._speaker and audible:
            self._speaker.play(samples)

    def _command(self, key: int) -> None:
        game = self._game
        match key:
            case pygame.K_ESCAPE:
                self._quit = True
            case pygame.K_p:
                self._paused = not self._paused
            case pygame.K_n:
                self._paused = True
                self._advance(1)
            case pygame.K_m:
                self._muted = not self._muted
                self._window.notify("Sound off" if self._muted else "Sound on")
            case pygame.K_F1:
                self._window.notify(self._controls.move_keyboard())
            case pygame.K_F2:
                game.reset()
            case pygame.K_F5:
                self.tell(f"Saved {game.save_slot()}")
            case pygame.K_F7:
                self.tell(f"Loaded {game.load_slot()}")
            case pygame.K_F11:
                self._window.toggle_full_screen()
            case pygame.K_F12:
                self.tell(f"Saved {game.screenshot()}")
            case _ if pygame.K_1 <= key <= pygame.K_9:
                game.slot = key - pygame.K_0
                self._window.notify(f"Slot {game.slot}")

    def _guarded(self, action: Callable[[int], None], argument: int) -> None:
        """An empty slot or a full disk must not end the game."""
        try:
            action(argument)
        except (GBAError, OSError) as error:
            self.tell(str(error))

    def tell(self, text: str) -> None:
        """Show a line in the window and in the terminal."""
        self._window.notify(printable(text))
        self._say(text)
