"""What a policy sees: pictures, memory, sprites, tiles and features, together and stacked."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from gbaemu._base.integers import WORD, integer
from gbaemu._base.memory_map import OAM, WORK_RAM
from gbaemu._batch import SKIP, Batch
from gbaemu._gba import GBA
from gbaemu._graphics import decode_sprites
from gbaemu._graphics.grid import GRID_SHAPE
from gbaemu._graphics.names import BACKGROUNDS
from gbaemu._internal import describe_variable, run_batch, size_of
from gbaemu._machine.memory import Addr, describe
from gbaemu.rl._errors import brief, unknown
from gbaemu.rl._rules import Flags, Integers, Rules

STACK_LIMIT = 256
SPRITE_COLUMNS = (
    *("visible", "x", "y", "width", "height", "tile", "bank", "priority"),
    *("hflip", "vflip", "affine", "double_size", "mode", "pa", "pb", "pc", "pd"),
)
"""The columns of `observation="sprites"`, which are fields of `Frame.sprites`."""

Kind = str | Callable[[GBA], ArrayLike]
Region = str | tuple[Addr, int]
Arrays = dict[str, NDArray[Any]]

_PICTURES = ("rgb", "gray")
_KINDS = (*_PICTURES, "ram", "sprites", "tiles", "features")


class Observations:
    """The latest observations of a batch. Each part is an array (machine, stack, ...)."""

    def __init__(
        self,
        batch: Batch,
        rules: Rules,
        observation: Kind | Sequence[str] | Mapping[str, Kind],
        *,
        size: Sequence[int] | None,
        ram: Region | Sequence[Region] | None,
        stack: int | None,
    ) -> None:
        self._batch, self._rules, self._ram, self._size = batch, rules, ram, size
        self._single = isinstance(observation, str) or callable(observation)
        self._stacked = stack is not None
        self._depth = 1 if stack is None else integer(stack, "stack", 1, STACK_LIMIT)
        kinds = _kinds_by_key(observation)
        self.request: dict[str, Any] = {}
        """The arguments with which `run_batch` delivers the picture and the tiles."""
        self.may_look = any(callable(kind) or kind in _PICTURES for kind in kinds.values())
        """Whether frames have to be drawn."""
        if size is not None and not any(kind in _PICTURES for kind in kinds.values()):
            raise ValueError("size= shrinks pictures, so it needs the observation 'rgb' or 'gray'")
        if ram is not None and "ram" not in kinds.values():
            raise ValueError("ram= chooses what the observation 'ram' has, so it needs that")

        self._fillers: list[Callable[[Flags, Integers, Integers], None]] = []
        self._function_fillers: list[object] = []
        self._fresh = {key: self._add(kind) for key, kind in kinds.items()}
        self.parts: Arrays = {
            key: np.repeat(fresh[:, None], self._depth, axis=1) if self._stacked else fresh[:, None]
            for key, fresh in self._fresh.items()
        }
        boxes = {key: _box(self._shown(part)[0]) for key, part in self.parts.items()}
        shapes = {key: (part.shape[1:], part.dtype.str) for key, part in self.parts.items()}
        features = "features" in kinds.values() and (rules.description, rules.feature_description)
        self.description = repr(
            ([_name_of(kind) for kind in kinds.values()], shapes, ram, features)
        )
        """Equal for two environments whose observations mean the same."""
        self._unpictured = [key for key, kind in kinds.items() if kind in _KINDS[len(_PICTURES) :]]
        self.space: spaces.Space[Any] = boxes[""] if self._single else spaces.Dict(dict(boxes))

    # ---- The kinds: each returns the array (machine, ...) that it keeps filled ----

    def _add(self, kind: Kind) -> NDArray[Any]:
        if callable(kind):
            return self._add_function(kind)
        if kind in _PICTURES:
            return self._add_picture(kind)
        adders = {
            "ram": self._add_ram,
            "sprites": self._add_sprites,
            "tiles": self._add_tiles,
            "features": self._add_features,
        }
        return adders[kind]()

    def _empty(self, shape: Sequence[int], dtype: Any) -> NDArray[Any]:
        return np.zeros((len(self._batch), *shape), dtype)

    def _add_picture(self, kind: str) -> NDArray[Any]:
        if "format" in self.request:
            raise ValueError("an observation has one picture at most, 'rgb' or 'gray'")
        out = self._empty(self._batch[0].screen(kind, size=self._size).shape, np.uint8)
        self.request |= {"format": kind, "size": self._size, "out": out}
        return out

    def _add_memory(self, regions: Sequence[tuple[Addr, int]]) -> NDArray[Any]:
        request = b"".join(describe_variable(self._batch, *region) for region in regions)
        out = self._empty([sum(size for _, size in regions)], np.uint8)
        self._fillers.append(
            lambda chosen, *_: run_batch(
                self._batch, np.where(chosen, 0, SKIP), variables=request, values=out
            )
        )
        return out

    def _add_ram(self) -> NDArray[Any]:
        ram: Any = WORK_RAM if self._ram is None else self._ram
        alone = isinstance(ram, str) or (len(ram) == 2 and hasattr(ram[1], "__index__"))
        if not len(ram):
            raise ValueError("ram= needs at least one symbol or (address, size) pair")
        return self._add_memory([_region(r, self._batch[0]) for r in ([ram] if alone else ram)])

    def _add_sprites(self) -> NDArray[Any]:
        oams = self._add_memory([OAM])
        out = self._empty([decode_sprites(oams[0]).shape[1], len(SPRITE_COLUMNS)], np.int16)

        def fill(chosen: Flags, *_: Integers) -> None:
            sprites = decode_sprites(oams[chosen])
            table = np.stack([sprites[name] for name in SPRITE_COLUMNS], axis=-1, dtype=np.int16)
            out[chosen] = table * table[..., :1]  # games leave rubbish in unused entries

        self._fillers.append(fill)
        return out

    def _add_tiles(self) -> NDArray[Any]:
        shape = len(BACKGROUNDS), *GRID_SHAPE
        out: NDArray[Any] = self.request.setdefault("tiles", self._empty(shape, np.int16))
        return out

    def _add_features(self) -> NDArray[Any]:
        if not self._rules.features:
            raise ValueError("the observation 'features' needs a task with variables or features")
        out = self._empty([len(self._rules.features)], np.float32)
        of_all = out.copy()

        def fill(chosen: Flags, now: Integers, before: Integers) -> None:
            self._rules.fill_features(of_all, now, before)
            np.copyto(out, of_all, where=chosen[:, None])

        self._fillers.append(fill)
        return out

    def _add_function(self, function: Callable[[GBA], ArrayLike]) -> NDArray[Any]:
        sample = np.asarray(function(self._batch[0]))
        if sample.dtype.kind not in "iuf":
            raise TypeError(f"an observation is an array of numbers, not {brief(sample)}")
        out = self._empty(sample.shape, sample.dtype)

        def fill(chosen: Flags, *_: Integers) -> None:
            for member in np.flatnonzero(chosen).tolist():
                seen = np.asarray(function(self._batch[member]))
                if seen.shape != sample.shape:
                    raise ValueError(
                        f"the observation's shape was {sample.shape}, not {seen.shape}"
                    )
                np.copyto(out[member, ...], seen)

        self._function_fillers.append(fill)
        self._fillers.append(fill)
        return out

    # ---- Keeping and handing out ----

    def update(self, chosen: Flags, now: Integers, before: Integers, *, first: bool) -> None:
        """Observe the chosen machines. An episode's `first` observation fills the whole stack."""
        for fill in self._fillers:
            fill(chosen, now, before)
        if not self._stacked:
            return
        rows: Any = slice(None) if chosen.all() else chosen
        for key, part in self.parts.items():
            if first:
                part[rows] = self._fresh[key][rows, None]
                continue
            for age in range(self._depth - 1):
                part[rows, age] = part[rows, age + 1]
            part[rows, -1] = self._fresh[key][rows]

    def update_all_but_pictures(self, chosen: Flags, values: Integers) -> None:
        """Observe memory anew, as at the start of an episode. Functions may need a picture."""
        if "tiles" in self.request:
            run_batch(self._batch, np.where(chosen, 0, SKIP), tiles=self.request["tiles"])
        for fill in self._fillers:
            if fill not in self._function_fillers:
                fill(chosen, values, values)
        for key in self._unpictured:
            self.parts[key][chosen] = self._fresh[key][chosen, None]

    def _shown(self, part: NDArray[Any]) -> NDArray[Any]:
        return part if self._stacked else part[:, 0]

    def copy(self, members: int | slice) -> Any:
        """Return the observation of one machine or of a slice, in arrays that nobody else has."""
        copies = {key: np.array(self._shown(part)[members]) for key, part in self.parts.items()}
        return copies[""] if self._single else copies


def _name_of(kind: Kind) -> str:
    """Name a function in the same way in every process, and two lambdas differently."""
    code = getattr(kind, "__code__", None)
    if isinstance(kind, str) or code is None:
        return kind if isinstance(kind, str) else type(kind).__qualname__
    constants = [each for each in code.co_consts if not isinstance(each, type(code))]
    return repr((code.co_qualname, code.co_names, constants))


def _kinds_by_key(observation: Any) -> dict[str, Kind]:
    if isinstance(observation, str) or callable(observation):
        kinds = {"": observation}
    elif isinstance(observation, Mapping):
        kinds = dict(observation)
    elif isinstance(observation, list | tuple) and all(isinstance(k, str) for k in observation):
        kinds = {kind: kind for kind in observation}
    else:
        raise TypeError(
            f"observation is a name, a function, a list or a dict, not {brief(observation)}"
        )
    if not kinds:
        raise ValueError("observation must name at least one kind")
    for kind in kinds.values():
        if not callable(kind) and kind not in _KINDS:
            raise ValueError(unknown("observation", kind, _KINDS))
    return kinds


def _region(region: Any, gba: GBA) -> tuple[Addr, int]:
    if isinstance(region, list | tuple) and len(region) == 2:
        return region[0], integer(region[1], "a size in ram=", 1, WORD)
    if not isinstance(region, str):
        raise TypeError(f"ram= takes symbols and (address, size) pairs, not {brief(region)}")
    size = size_of(gba, region)
    if not size:
        raise ValueError(f"no size is known for {describe(region)}: give (address, size) in ram=")
    return region, size


def _box(sample: NDArray[Any]) -> spaces.Box:
    dtype: Any = sample.dtype
    if dtype.kind != "f":
        return spaces.Box(np.iinfo(dtype).min, np.iinfo(dtype).max, sample.shape, dtype)
    # Finite, as Gymnasium's checker asks, and near enough together for sample() to subtract them.
    bound = float(np.finfo(dtype).max) / 2
    return spaces.Box(-bound, bound, sample.shape, dtype)
