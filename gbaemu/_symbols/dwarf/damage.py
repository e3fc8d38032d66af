"""What becomes of debug information that cannot be read."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from gbaemu._base.errors import GBAError, SymbolError

# Machines on several threads can share their symbols, and pyelftools seeks in shared streams.
_STREAMS = threading.RLock()


class DebugInfoError(SymbolError):
    """There is no debug information, or the part that is needed is damaged."""


def damaged(detail: object) -> DebugInfoError:
    """Return the error for debug information that makes no sense."""
    return DebugInfoError(
        f"the ELF file's debug information is damaged ({str(detail)[:100]!r}): rebuild it with -g"
    )


@contextmanager
def decoding() -> Iterator[None]:
    """Guard a use of pyelftools: its many kinds of error become `DebugInfoError`."""
    try:
        with _STREAMS:
            yield
    except GBAError:
        raise
    except Exception as error:
        raise damaged(error) from error
