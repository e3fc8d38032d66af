"""The exceptions that gbaemu raises. Each is also the built-in error that a caller would guess."""


class GBAError(Exception):
    """The base of every error that is particular to gbaemu."""


class RomError(GBAError, ValueError):
    """The ROM or BIOS cannot be used."""


class PatchError(GBAError, ValueError):
    """A patch is damaged, or was made for another ROM."""


class SaveError(GBAError, ValueError):
    """A battery save does not fit the cartridge."""


class StateError(GBAError, ValueError):
    """A state is damaged, too new, or belongs to another ROM, BIOS or emulator."""


class TableError(GBAError, ValueError):
    """A .tbl file is malformed."""

    __module__ = "gbaemu"


class RecordingError(GBAError, ValueError):
    """An input recording has a bad line, or belongs to another ROM."""


class DivergenceError(GBAError, RuntimeError):
    """A replay's memory is not what was recorded.

    `frame` is that of the first check that failed, counted from the recording's start, and
    `last_match` that of the check before it, or None.
    """

    def __init__(self, frame: int, last_match: int | None, cause: str = "") -> None:
        super().__init__(frame, last_match, cause)
        self.frame = frame
        self.last_match = last_match

    def __str__(self) -> str:
        before = "that is its first check"
        if self.last_match is not None:
            before = f"it still matched at frame {self.last_match}"
        cause = self.args[2] and f"; {self.args[2]}"
        return f"the replay diverged: memory differs at frame {self.frame}; {before}{cause}"


class AddressError(GBAError, IndexError):
    """An address is unmapped, read-only, or the access crosses the end of its region."""


class SymbolError(GBAError, KeyError):
    """A name is unknown or ambiguous."""

    def __str__(self) -> str:
        # KeyError would print the repr of its message.
        return Exception.__str__(self)


class WaitTimeout(GBAError, TimeoutError):
    """What was waited for did not happen within the given number of frames."""


class HistoryError(GBAError, RuntimeError):
    """There is no history, or it does not reach back so far."""


class NotTrackedError(GBAError, RuntimeError):
    """An origin was asked for outside `track_origins`."""


class NoFrameError(GBAError, RuntimeError):
    """The last frame was not drawn in full, so there is no picture of it."""


class BusyError(GBAError, RuntimeError):
    """The machine is running: in another thread, or in the caller of this callback."""


_HINT = ". Pass {} to go on all the same"


def hint(error: GBAError, argument: str) -> GBAError:
    """Return the error, with the advice to pass `argument`, such as "check_rom=False"."""
    error.args = (f"{error}{_HINT.format(argument)}",)
    return error


def reword_hint(message: str, argument: str, option: str) -> str:
    """Return a message that advises a command's `option` in place of Python's `argument`."""
    return message.replace(_HINT.format(argument), _HINT.format(option))


# Tracebacks and pickles name them as users import them.
for _error in (GBAError, *GBAError.__subclasses__()):
    _error.__module__ = "gbaemu"
