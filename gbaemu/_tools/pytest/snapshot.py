"""Comparing screens with stored pictures."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

from gbaemu import GBA
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import replacing
from gbaemu._tools.pytest.names import file_name

Region = tuple[int, int, int, int]
Picture = NDArray[np.uint8]

_HOW_TO_RECORD = "run pytest with --gba-update-snapshots to record it"
_DIFFERENT = (255, 0, 255)
_IGNORED = (0, 0, 96)


class Snapshot:
    """Equals a picture that matches the stored one. Call it to name it or to ignore regions."""

    __array_ufunc__ = None  # so that `screen == snapshot` comes here too, and not pixel by pixel
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, album: Album, name: str = "", ignore: tuple[Region, ...] = ()) -> None:
        self._album = album
        self._name = name
        self._ignore = ignore
        self.explanation: list[str] | None = None
        """Why the last comparison failed."""

    def __call__(self, name: str = "", *, ignore: Iterable[Region] | Region = ()) -> Snapshot:
        """Return a snapshot with a name of its own, or blind to `(x, y, width, height)` regions."""
        return Snapshot(self._album, name or self._name, self._ignore + _regions(ignore))

    def __eq__(self, other: object) -> bool:
        __tracebackhide__ = True
        self.explanation = self._album.compare(self._name, _picture(other), self._ignore)
        return self.explanation is None

    def __ne__(self, other: object) -> bool:
        __tracebackhide__ = True
        return self._album.differs(self._name, _picture(other), self._ignore)

    def __repr__(self) -> str:
        return f"gba_snapshot({self._name!r})" if self._name else "gba_snapshot"


class Album:
    """The stored pictures of one test, whose paths all begin with `stem`."""

    def __init__(self, stem: Path, artifacts: Path, *, update: bool) -> None:
        self._stem = stem
        self._artifacts = artifacts
        self._update = update
        self._comparisons: Counter[str] = Counter()
        self._pending: dict[Path, Picture] = {}

    def store(self) -> list[str]:
        """Write the pictures that were recorded, once the test has passed. Return their paths."""
        for path, picture in self._pending.items():
            _write(path, picture)
        return list(map(str, self._pending))

    def compare(self, name: str, actual: Picture, ignore: tuple[Region, ...]) -> list[str] | None:
        """Return None if `actual` matches or has been recorded, and else what is wrong."""
        label = name or str(self._comparisons[""] + 1)
        self._comparisons[name] += 1
        path = self._path(label)
        ignored = _mask(actual, ignore)
        expected = None
        try:
            expected = self._expected(path)
        except (OSError, ValueError, SyntaxError) as error:
            missing = isinstance(error, FileNotFoundError)
            problem = "there is no snapshot yet" if missing else f"the snapshot is damaged: {error}"
        else:
            problem = _difference(expected, actual, ignored)
        if not problem:
            return None
        # A name that is used again stands for the same picture, also while recording.
        if self._update and (not name or self._comparisons[name] == 1):
            self._pending[path] = actual.copy()
            return None
        pictures = {"actual": actual}
        if expected is not None:
            pictures["expected"] = expected
            if expected.shape == actual.shape:
                pictures["difference"] = _highlight(expected, actual, ignored)
        lines = [f"the screen matches {path.name}", problem, f"snapshot:   {path}"]
        for kind, picture in pictures.items():
            target = self._artifacts / (kind if label == "1" else f"{file_name(label)}.{kind}")
            target = target.with_name(f"{target.name}.png")
            _write(target, picture)
            lines.append(f"{kind + ':':<12}{target}")
        return [*lines, f"If the picture is right, {_HOW_TO_RECORD}."]

    def differs(self, name: str, actual: Picture, ignore: tuple[Region, ...]) -> bool:
        """Compare with the named picture, or else the one last compared. It records nothing."""
        __tracebackhide__ = True
        path = self._path(name or str(max(1, self._comparisons[""])))
        if path not in self._pending and not path.exists():
            pytest.fail(f"there is no snapshot {path}: compare with == first, and {_HOW_TO_RECORD}")
        return bool(_difference(self._expected(path), actual, _mask(actual, ignore)))

    def _expected(self, path: Path) -> Picture:
        return self._pending[path] if path in self._pending else _read(path)

    def _path(self, label: str) -> Path:
        suffix = "" if label == "1" else f".{file_name(label)}"
        return self._stem.with_name(f"{self._stem.name}{suffix}.png")


def _picture(source: object) -> Picture:
    """Return a machine's screen, a frame, an image or an array as RGB, or RGBA if see-through."""
    if isinstance(source, Image.Image):
        source = source.convert("RGBA")
    array = source.screen() if isinstance(source, GBA) else np.asarray(source)
    if array.ndim == 2:
        array = np.stack([array] * 3, axis=-1)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] not in (3, 4) or not array.size:
        raise TypeError(
            "gba_snapshot compares with a GBA, a Frame, or a gray, RGB or RGBA picture of uint8, "
            f"not {type(source).__name__} of {array.dtype} with shape {np.shape(array)}"
        )
    return array[..., :3] if (array[..., 3:] == 255).all() else array


def _regions(ignore: Iterable[Region] | Region) -> tuple[Region, ...]:
    items: list[Any] = list(ignore)
    if items and not isinstance(items[0], Iterable):
        items = [items]
    try:
        regions = [tuple(map(operator.index, item)) for item in items]
        return tuple((x, y, width, height) for x, y, width, height in regions)
    except (TypeError, ValueError):
        raise TypeError(f"ignore takes regions as (x, y, width, height), not {ignore!r}") from None


def _mask(picture: Picture, regions: tuple[Region, ...]) -> NDArray[np.bool_]:
    rows, columns = picture.shape[:2]
    mask = np.zeros((rows, columns), bool)
    for x, y, width, height in regions:
        if not (0 <= x < x + width <= columns and 0 <= y < y + height <= rows):
            raise ValueError(
                f"the region (x={x}, y={y}, width={width}, height={height}) "
                f"is not inside the {columns}x{rows} picture"
            )
        mask[y : y + height, x : x + width] = True
    return mask


def _difference(expected: Picture, actual: Picture, ignored: NDArray[np.bool_]) -> str:
    if expected.shape != actual.shape:
        return f"the snapshot has shape {expected.shape}, and the screen {actual.shape}"
    ys, xs = np.nonzero((expected != actual).any(axis=2) & ~ignored)
    if not len(xs):
        return ""
    x, y = xs.min(), ys.min()
    region = ", ".join(map(str, (x, y, xs.max() - x + 1, ys.max() - y + 1)))
    count = "1 pixel differs" if len(xs) == 1 else f"{len(xs):,} pixels differ"
    return f"{count}, within (x, y, width, height) = ({region})"


def _highlight(expected: Picture, actual: Picture, ignored: NDArray[np.bool_]) -> Picture:
    """Return the screen in dim gray, with the differences in magenta and ignored parts in blue."""
    picture = np.stack([(actual[..., :3].mean(axis=2) / 3).astype(np.uint8)] * 3, axis=-1)
    picture[(expected != actual).any(axis=2)] = _DIFFERENT
    picture[ignored] = _IGNORED
    return picture


def _read(path: Path) -> Picture:
    with Image.open(path, formats=["PNG"]) as image:
        return _picture(image)


def _write(path: Path, picture: Picture) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, Kind.PICTURE) as temporary:
        Image.fromarray(picture).save(temporary)
