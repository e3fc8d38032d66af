"""Action sets: what a policy may choose, and the buttons that each choice holds."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gbaemu._machine.buttons import Button, Buttons, parse_buttons, parse_masks
from gbaemu.rl._errors import TaskError, brief

CHOICE_LIMIT = 1024  # as many as there are combinations of buttons
GROUP_LIMIT = len(Button)

Actions = Literal["buttons"] | Sequence[Buttons] | Sequence[Sequence[Buttons]]

_DIRECTIONS = ("", "UP", "DOWN", "LEFT", "RIGHT", "UP+LEFT", "UP+RIGHT", "DOWN+LEFT", "DOWN+RIGHT")
# START and SELECT come alone: together with A and B, they reset most games.
DEFAULT_ACTIONS = (
    *(f"{way}+{button}".strip("+") for button in ("", "A", "B") for way in _DIRECTIONS),
    *("L", "R", "START", "SELECT"),
)


def button_names(buttons: Buttons) -> str:
    """Return buttons in their one spelling, such as "A+RIGHT"."""
    return "+".join(str(button.name) for button in Button(parse_buttons(buttons)))


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _choices(choices: Any) -> tuple[str, ...]:
    if not 1 <= len(choices) <= CHOICE_LIMIT:
        raise TaskError(f"expected from 1 to {CHOICE_LIMIT} choices, not {len(choices)}")
    return tuple(map(button_names, choices))


def normalise_actions(actions: Any) -> Actions:
    """Return "buttons", a tuple of choices, or a tuple of groups of choices."""
    if isinstance(actions, str) and actions.strip().lower() == "buttons":
        return "buttons"
    if not _is_list(actions) or len({_is_list(action) for action in actions}) > 1:
        raise TaskError(
            "expected a list like ['', 'LEFT', 'A+RIGHT'], a list of such lists, or 'buttons', "
            f"not {brief(actions)}"
        )
    if len(actions) == 0 or not _is_list(actions[0]):
        return _choices(actions)
    if len(actions) > GROUP_LIMIT:
        raise TaskError(f"there are at most {GROUP_LIMIT} groups, not {len(actions)}")
    return tuple(map(_choices, actions))


class ActionSet:
    """One choice from each group. A plain list is one group, and "buttons" ten groups of two."""

    def __init__(self, actions: Actions) -> None:
        self.space: spaces.Space[Any]
        groups: Any
        if actions == "buttons":
            groups, self.space = [(0, button) for button in Button], spaces.MultiBinary(len(Button))
        elif isinstance(actions[0], str):
            groups, self.space = [actions], spaces.Discrete(len(actions))
        else:
            groups = actions
            self.space = spaces.MultiDiscrete([len(group) for group in groups])
        masks = [parse_masks(group) for group in groups]
        self._counts = np.array([len(group) for group in masks])
        self._firsts = np.cumsum(self._counts) - self._counts
        self._masks = np.concatenate(masks)

    def masks(self, actions: Any, leading: tuple[int, ...]) -> NDArray[np.uint16]:
        """Return the buttons of actions whose first axes are `leading`, as a flat array."""
        chosen = np.asarray(actions)
        expected = leading + (self.space.shape or ())
        if chosen.shape != expected:
            raise ValueError(
                f"expected actions of {self.space} in the shape {expected}, not {chosen.shape}"
            )
        # Stable-Baselines3 and others give binary choices as floats.
        whole = chosen.dtype.kind == "f" and (chosen == np.floor(chosen)).all()
        if chosen.dtype.kind not in "iub" and not whole:
            raise TypeError(f"an action of {self.space} has whole numbers, not {brief(actions)}")
        chosen = chosen.reshape(-1, len(self._counts))
        outside = (chosen < 0) | (chosen >= self._counts)
        if outside.any():
            raise ValueError(f"{chosen[outside][0]} is not a choice of {self.space}")
        pressed = self._masks[chosen.astype(np.intp) + self._firsts]
        masks: NDArray[np.uint16] = np.bitwise_or.reduce(pressed, axis=1)
        return masks
