"""The I/O registers under their names in GBATEK. The list is the core's."""

from gbaemu import _core
from gbaemu._base.memory_map import IO, Region

REGISTERS = {name: Region(IO.start + offset, size) for name, offset, size in _core.io_registers()}
