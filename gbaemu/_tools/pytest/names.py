"""File names for tests."""

import hashlib
import re

_LONGEST = 100


def file_name(text: str) -> str:
    """Return a name that every file system takes, and that no other `text` gets.

    Stored snapshots are found by it, so it must not change.
    """
    name = re.sub(r"[^A-Za-z0-9_.+\[\]-]+", "_", text).strip(".")[:_LONGEST]
    if name == text and name:
        return name
    return f"{name}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
