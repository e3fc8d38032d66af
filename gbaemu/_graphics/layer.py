"""One layer of a captured frame."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu import _core
from gbaemu._base.pictures import notebook_bundle
from gbaemu._graphics.colors import frozen, to_rgba
from gbaemu._graphics.names import HEIGHT, LAYERS, WIDTH, layer_number, unknown_layer
from gbaemu._graphics.pickles import pack, unpack
from gbaemu._graphics.recording import Recording

# gba.h's GbaLayer.
_PLANES = {"color": "<u2", "index": "<u2", "mask": "?", "priority": "u1"}
PLANES_DTYPE = np.dtype([(name, kind, (HEIGHT, WIDTH)) for name, kind in _PLANES.items()])


class Immutable:
    """Refuses assignments. Its subclasses fill `vars(self)`, as `cached_property` does."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed: use Frame.recompose")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


def as_array(pixels: NDArray[Any], dtype: DTypeLike | None, copy: bool | None) -> NDArray[Any]:
    """Answer NumPy's `__array__`."""
    if copy is False and dtype is not None and np.dtype(dtype) != pixels.dtype:
        raise ValueError(f"the pixels cannot become {np.dtype(dtype)} without a copy")
    return pixels.astype(pixels.dtype if dtype is None else dtype, copy=bool(copy))


class Layer(Immutable):
    """A background or the sprites, after mosaic and before windows and blending.

    The arrays are read-only, and indexed [y, x]. `np.asarray(layer)` is `layer.rgba`.
    """

    __module__ = "gbaemu"
    _recording: Recording
    _number: int

    def __init__(self) -> None:
        raise TypeError("layers come from gba.capture().layers")

    @property
    def name(self) -> str:
        """Its key in `Frame.layers`."""
        return LAYERS[self._number]

    @cached_property
    def _planes(self) -> NDArray[np.void]:
        drawn = _core.redraw_layer(self._recording, self._number)
        return np.frombuffer(drawn, PLANES_DTYPE).reshape(())

    @property
    def color(self) -> NDArray[np.uint16]:
        """BGR555, and 0 where it is transparent."""
        return self._planes["color"]

    @property
    def mask(self) -> NDArray[np.bool_]:
        """True where it is opaque. On lines where the layer is off, nothing is."""
        return self._planes["mask"]

    @property
    def index(self) -> NDArray[np.uint16]:
        """The entry of `Frame.palette`: from 256 for sprites, and 0 where there is none."""
        return self._planes["index"]

    @property
    def priority(self) -> NDArray[np.uint8]:
        """From 0, in front, to 3. Sprites have one only where they are opaque."""
        return self._planes["priority"]

    @cached_property
    def rgba(self) -> NDArray[np.uint8]:
        """Shape (160, 240, 4), and all 0 where it is transparent."""
        return frozen(to_rgba(self.color, self.mask))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return as_array(self.rgba, dtype, copy)

    def __repr__(self) -> str:
        return f"<Layer {self.name}: {np.count_nonzero(self.mask):,} opaque pixels>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return notebook_bundle(self.rgba, repr(self))

    def __getstate__(self) -> dict[str, Any]:
        return {**pack(self._recording), "name": self.name}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(_recording=unpack(pickled), _number=layer_number(pickled["name"]))


class Layers(Mapping[str, Layer]):
    """A frame's five layers by name. Each is drawn when first looked at."""

    def __init__(self, recording: Recording) -> None:
        self._layers = {name: Layer.__new__(Layer) for name in LAYERS}
        for number, layer in enumerate(self._layers.values()):
            vars(layer).update(_recording=recording, _number=number)

    def __getitem__(self, name: str) -> Layer:
        if not isinstance(name, str) or name.lower() not in self._layers:
            raise KeyError(unknown_layer(name))
        return self._layers[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def __repr__(self) -> str:
        return repr(self._layers)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._layers,)
