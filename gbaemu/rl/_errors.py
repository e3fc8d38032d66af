"""What is wrong with a task, and where."""

import difflib
import reprlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from gbaemu._base.errors import GBAError
from gbaemu._base.text import printable

_LISTED = 30
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


class TaskError(GBAError, ValueError):
    """A task names an unknown variable, its file is malformed, or it is for another ROM."""

    __module__ = "gbaemu.rl"


def brief(value: object) -> str:
    """Return a repr that is short enough for a message."""
    return _BRIEF.repr(value)


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    """Say that `name` is no such thing, and what was probably meant."""
    by_case = {each.lower(): each for each in known}
    near = difflib.get_close_matches(str(name)[:100].strip().lower(), by_case, 1)
    guess = f" (did you mean {by_case[near[0]]!r}?)" if near else ""
    listing = ", ".join(list(known)[:_LISTED]) + (", ..." if len(known) > _LISTED else "")
    return f"unknown {kind} {brief(name)}{guess}; there are: {printable(listing) or 'none'}"


def check_keys(keys: Iterable[str], known: Collection[str], kind: str = "key") -> None:
    """Refuse the first of `keys` that is not known, so that no misspelling is silently ignored."""
    for key in keys:
        if key not in known:
            raise TaskError(unknown(kind, key, known))


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put `place` before the message of an error in the block, and keep the error's kind."""
    try:
        yield
    except (GBAError, TypeError, ValueError) as error:
        if len(error.args) == 1:
            error.args = (f"{printable(str(place))}: {error.args[0]}",)
        raise


@contextmanager
def reading(path: object) -> Iterator[None]:
    """Make whatever is wrong with a file's content a TaskError that names the file."""
    try:
        yield
    except RecursionError:
        raise TaskError(f"{path} is nested too deeply") from None
    except (GBAError, TypeError, ValueError, OverflowError) as error:
        raise TaskError(f"{path}: {error}") from None
