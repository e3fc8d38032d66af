"""A Game Boy Advance emulator for Python that can explain every pixel."""

import importlib
from typing import TYPE_CHECKING

# Names load on first use: pytest imports this package in every run, for the plugin's sake, and a
# run that does not use it should not pay for NumPy.
if TYPE_CHECKING:
    from gbaemu._batch import Batch as Batch
    from gbaemu._buttons import Button as Button
    from gbaemu._buttons import Buttons as Buttons
    from gbaemu._cartridge import Cart as Cart
    from gbaemu._cpu import CPU as CPU
    from gbaemu._errors import AddressError as AddressError
    from gbaemu._errors import BusyError as BusyError
    from gbaemu._errors import DivergenceError as DivergenceError
    from gbaemu._errors import GBAError as GBAError
    from gbaemu._errors import NoFrameError as NoFrameError
    from gbaemu._errors import PatchError as PatchError
    from gbaemu._errors import RecordingError as RecordingError
    from gbaemu._errors import RomError as RomError
    from gbaemu._errors import SaveError as SaveError
    from gbaemu._errors import StateError as StateError
    from gbaemu._errors import SymbolError as SymbolError
    from gbaemu._errors import WaitTimeout as WaitTimeout
    from gbaemu._gba import GBA as GBA
    from gbaemu._graphics import Frame as Frame
    from gbaemu._graphics import Layer as Layer
    from gbaemu._graphics import PixelReport as PixelReport
    from gbaemu._io import IO as IO
    from gbaemu._memory import Addr as Addr
    from gbaemu._memory import Memory as Memory
    from gbaemu._paths import DEMO_ROM as DEMO_ROM
    from gbaemu._recording.recorder import Recorder as Recorder
    from gbaemu._recording.recording import Recording as Recording
    from gbaemu._scan import Scan as Scan
    from gbaemu._scripting import CallResult as CallResult
    from gbaemu._scripting import Crash as Crash
    from gbaemu._scripting import Equals as Equals
    from gbaemu._scripting import Event as Event
    from gbaemu._scripting import Exec as Exec
    from gbaemu._scripting import Irq as Irq
    from gbaemu._scripting import Log as Log
    from gbaemu._scripting import LogLevel as LogLevel
    from gbaemu._scripting import LogRecord as LogRecord
    from gbaemu._scripting import Read as Read
    from gbaemu._scripting import SaveWritten as SaveWritten
    from gbaemu._scripting import Scanline as Scanline
    from gbaemu._scripting import Swi as Swi
    from gbaemu._scripting import Trigger as Trigger
    from gbaemu._scripting import Watch as Watch
    from gbaemu._scripting import Write as Write
    from gbaemu._state import State as State
    from gbaemu._symbols import Symbol as Symbol
    from gbaemu._symbols import Symbols as Symbols
    from gbaemu._video.video import Video as Video

_EXPORTS = {
    "_batch": ["Batch"],
    "_buttons": ["Button", "Buttons"],
    "_cartridge": ["Cart"],
    "_cpu": ["CPU"],
    "_errors": [
        "AddressError",
        "BusyError",
        "DivergenceError",
        "GBAError",
        "NoFrameError",
        "PatchError",
        "RecordingError",
        "RomError",
        "SaveError",
        "StateError",
        "SymbolError",
        "WaitTimeout",
    ],
    "_gba": ["GBA"],
    "_graphics": ["Frame", "Layer", "PixelReport"],
    "_io": ["IO"],
    "_memory": ["Addr", "Memory"],
    "_paths": ["DEMO_ROM"],
    "_recording.recorder": ["Recorder"],
    "_recording.recording": ["Recording"],
    "_scan": ["Scan"],
    "_scripting": [
        "CallResult",
        "Crash",
        "Equals",
        "Event",
        "Exec",
        "Irq",
        "Log",
        "LogLevel",
        "LogRecord",
        "Read",
        "SaveWritten",
        "Scanline",
        "Swi",
        "Trigger",
        "Watch",
        "Write",
    ],
    "_state": ["State"],
    "_symbols": ["Symbol", "Symbols"],
    "_video.video": ["Video"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:  # a type checker would accept any name from a module with __getattr__
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'gbaemu' has no attribute {name!r}")
        value = getattr(importlib.import_module(f"gbaemu.{_MODULE_OF[name]}"), name)
        globals()[name] = value
        return value

    def __dir__():
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
