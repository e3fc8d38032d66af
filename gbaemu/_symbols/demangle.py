"""The name in the source, for a symbol that the compiler has renamed."""

import re

# The Itanium C++ ABI's form for names without templates, and an identifier's length in it.
_MANGLED = re.compile(r"_Z(?:L|(N)[rVK]*)?")
_LENGTH = re.compile(r"L?([1-9][0-9]{0,3})")
# What GCC appends to a static variable of a function, and to a name that link-time optimisation
# made private. Its other suffixes mark code that cannot be called as the source declares it.
_SUFFIX = re.compile(r"(?:\.lto_priv)?\.[0-9]+$")


def plain_name(name: str) -> str:
    """Return "game::score" for "_ZN4game5scoreE", "tick" for "tick(int)", "n" for "n.0"."""
    if name.isidentifier() and not name.startswith("_Z"):
        return name
    name = _SUFFIX.sub("", name)
    start = _MANGLED.match(name)
    if not start:
        return name.partition("(")[0] or name
    nested, position, parts = bool(start[1]), start.end(), list[str]()
    while (nested or not parts) and (length := _LENGTH.match(name, position)):
        position = length.end() + int(length[1])
        parts.append(name[length.end() : position])
    complete = name.startswith("E", position) if nested else position <= len(name)
    return "::".join(parts) if parts and complete and "." not in name else name
