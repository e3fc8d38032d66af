"""Reading zip files so that a false size in one cannot fill the memory."""

import zipfile
import zlib
from typing import IO

# What zipfile raises at a file that is damaged.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)


def open_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    """Return a member's stream, which unpacks no more than each `read(size)` asks for."""
    if entry.flag_bits & 1:
        raise ValueError("it is protected by a password")
    # zipfile bounds the output of no other method.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed by a method other than Deflate")
    return archive.open(entry)


def read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Return a member, whose `file_size` the caller has checked."""
    with open_member(archive, entry) as stream:
        return stream.read(entry.file_size + 1)
