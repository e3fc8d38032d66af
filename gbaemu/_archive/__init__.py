"""Many states in one file, in which all that they share stands once (docs/formats.md)."""

from gbaemu._archive.archive import StateArchive

__all__ = ["StateArchive"]
