"""The keyboard and gamepads, as buttons and commands."""

from collections.abc import Container
from enum import Enum, auto

import pygame
from pygame._sdl2 import controller

from gbaemu import Button


class Shuttle(Enum):
    """What changes the flow of time for as long as it is held."""

    FAST_FORWARD = auto()
    REWIND = auto()


Control = Button | Shuttle

_KEYS: dict[int, Control] = {
    pygame.K_x: Button.A,
    pygame.K_z: Button.B,
    pygame.K_a: Button.L,
    pygame.K_s: Button.R,
    pygame.K_RETURN: Button.START,
    pygame.K_BACKSPACE: Button.SELECT,
    pygame.K_UP: Button.UP,
    pygame.K_DOWN: Button.DOWN,
    pygame.K_LEFT: Button.LEFT,
    pygame.K_RIGHT: Button.RIGHT,
    pygame.K_TAB: Shuttle.FAST_FORWARD,
    pygame.K_r: Shuttle.REWIND,
}
_PAD_BUTTONS: dict[int, Control] = {
    pygame.CONTROLLER_BUTTON_A: Button.A,
    pygame.CONTROLLER_BUTTON_B: Button.B,
    pygame.CONTROLLER_BUTTON_X: Button.B,
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: Button.L,
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: Button.R,
    pygame.CONTROLLER_BUTTON_START: Button.START,
    pygame.CONTROLLER_BUTTON_BACK: Button.SELECT,
    pygame.CONTROLLER_BUTTON_DPAD_UP: Button.UP,
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: Button.DOWN,
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: Button.LEFT,
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: Button.RIGHT,
}
# What an axis means at its negative and its positive end.
_PAD_AXES: dict[int, tuple[Control | None, Control]] = {
    pygame.CONTROLLER_AXIS_LEFTX: (Button.LEFT, Button.RIGHT),
    pygame.CONTROLLER_AXIS_LEFTY: (Button.UP, Button.DOWN),
    pygame.CONTROLLER_AXIS_TRIGGERLEFT: (None, Shuttle.REWIND),
    pygame.CONTROLLER_AXIS_TRIGGERRIGHT: (None, Shuttle.FAST_FORWARD),
}
_DEAD_ZONE = 16_000  # of 32,767
_OPPOSITES = (Button.LEFT | Button.RIGHT, Button.UP | Button.DOWN)
KEYBOARD = -1  # gamepads are numbered from 0


class Controls:
    """Follows pygame's events to know what is held."""

    def __init__(self) -> None:
        controller.init()
        self._pads: dict[int, controller.Controller] = {}
        # By device, kind of input and its number, so that two inputs can hold one button.
        self._held: dict[tuple[int, str, int], Control] = {}
        self._tapped: set[tuple[int, Button]] = set()  # each with its device

    def notice(self, event: pygame.event.Event) -> None:
        """Take account of an event, if it is about a control."""
        match event.type:
            case pygame.KEYDOWN | pygame.KEYUP:
                control = _KEYS.get(event.key) if event.type == pygame.KEYDOWN else None
                self._set((KEYBOARD, "key", event.key), control)
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP:
                down = event.type == pygame.CONTROLLERBUTTONDOWN
                control = _PAD_BUTTONS.get(event.button) if down else None
                self._set((event.instance_id, "button", event.button), control)
            case pygame.CONTROLLERAXISMOTION if event.axis in _PAD_AXES:
                pushed = abs(event.value) > _DEAD_ZONE
                control = _PAD_AXES[event.axis][event.value > 0] if pushed else None
                self._set((event.instance_id, "axis", event.axis), control)
            case pygame.CONTROLLERDEVICEADDED:
                pad = controller.Controller(event.device_index)  # it sends events while it is open
                self._pads[pad.as_joystick().get_instance_id()] = pad
            case pygame.CONTROLLERDEVICEREMOVED:
                self._pads.pop(event.instance_id, None)
                self._held = {k: v for k, v in self._held.items() if k[0] != event.instance_id}

    def holds(self, shuttle: Shuttle) -> bool:
        """Return whether a key or trigger for `shuttle` is down."""
        return shuttle in self._held.values()

    def take_buttons(self) -> int:
        """Return the buttons for the next frame, with those tapped and let go since the last."""
        return self._take(None)

    def take_each(self) -> list[int]:
        """Return the same for each player."""
        return [self.take_buttons()]

    def move_keyboard(self) -> str:
        """Give the keyboard to the next player, and say who has it."""
        return "There is only one player"

    def _take(self, devices: Container[int] | None) -> int:
        held = {(source[0], control) for source, control in self._held.items()}
        mask = 0
        for device, control in held | self._tapped:
            if isinstance(control, Button) and (devices is None or device in devices):
                mask |= control.value
                self._tapped.discard((device, control))
        # The real pad cannot go both ways at once, and some games break when it does.
        for pair in _OPPOSITES:
            if mask & pair.value == pair.value:
                mask &= ~pair.value
        return mask

    def _set(self, source: tuple[int, str, int], control: Control | None) -> None:
        if control is None:
            self._held.pop(source, None)
            return
        self._held[source] = control
        if isinstance(control, Button):
            self._tapped.add((source[0], control))
