"""The version of gbaemu itself."""


def version() -> str:
    """Return it as pip knows it."""
    from importlib import metadata  # slow to import

    try:
        return metadata.version("gbaemu")
    except metadata.PackageNotFoundError:
        return "(not installed)"
