"""Imports of optional dependencies."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra of gbaemu brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {module}, which gbaemu's extra '{extra}' installs: "
            f"run pip install '.[{extra}]' in gbaemu's folder",
            name=error.name,
        ) from error
