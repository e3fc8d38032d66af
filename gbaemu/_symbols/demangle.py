"""The name in the source, for a symbol that the compiler has renamed."""

import re
from functools import lru_cache
from typing import NamedTuple

_MANGLED = ("_Z", "_R")  # C++ and Rust
# What compilers append to a function's static, to a name that link-time optimisation made
# private, and to a clone: a copy of a function with other parameters, or a part of one.
_SUFFIXES = re.compile(r"(?:\.(?:constprop|isra|part|cold|lto_priv|llvm|specialized|[0-9]+))+$")
_CLONE = re.compile(r"\.(?:constprop|isra|part|cold|specialized)\b")
_SPECIAL = re.compile(r"_Z[TG]")  # vtables, thunks, guard variables and their like
_UNSPOKEN = re.compile(r"\(anonymous namespace\)::|\[abi:\w+\]")
_BLANKS = re.compile(r"(?<!\w) | (?!\w)|(?<=[0-9])(?<![A-Za-z_][0-9])(?:ul{0,2}|l{1,2})(?=[,>])")
_OPERATOR = re.compile(r"\boperator\b.*")
_TEMPLATE_ARGUMENTS = re.compile(r"(?:::)?(?<=[\w:])<[^<>]*>")
_PARAMETERS = re.compile(r"\([^()]*\)(?: ?const)?")
_QUALIFIERS = re.compile(r"\bconst\b ?| const\b|\w+::")
# Rust's symbols have "<Hero>::heal" for a method, and "<Hero as Draw>::draw" for one of a trait.
_RUST_IMPL = re.compile(r"^<((?:(?! as ).)+?)>(?=::\w+(?:::|$))")
_RUST_TRAIT = re.compile(r"^<(.+?) as .+>(?=::\w+$)")
_LONGEST = 4096


class Demangled(NamedTuple):
    """A symbol as "game::Player::hurt", and as "game::Player::hurt(int)"."""

    name: str
    signature: str


def is_renamed(symbol: str) -> bool:
    """Return whether the source may spell the symbol in another way."""
    return symbol.startswith(_MANGLED) or not symbol.isidentifier()


def is_clone(symbol: str) -> bool:
    """Return whether this is code that cannot be called as the source declares its function."""
    return _CLONE.search(symbol) is not None


@lru_cache(maxsize=1 << 16)
def demangled(symbol: str) -> Demangled:
    """Return the symbol's spellings in the source, without any suffix of the compiler's."""
    bare = _SUFFIXES.sub("", symbol[:_LONGEST]) or symbol
    if not bare.startswith(_MANGLED):  # a map or `nm -C` has demangled it already, or it is C
        name = bare[: bare.rfind("(")] if bare.removesuffix(" const").endswith(")") else bare
        return Demangled(name or bare, bare)
    import demangle

    try:
        parts = demangle.signature(bare, language=("rust", "itanium"))
    except demangle.DemanglingError:
        return Demangled(bare, bare)
    whole = _UNSPOKEN.sub("", str(parts))
    name = whole if _SPECIAL.match(bare) else _UNSPOKEN.sub("", parts.qualified_name)
    name, whole = (_RUST_IMPL.sub(r"\1", text) for text in (name, whole))
    return Demangled(name, whole[max(whole.find(name), 0) :])  # less a template's return type


def source_name(symbol: str) -> str:
    """Return "game::score" for "_ZN4game5scoreE", "tick" for "tick(int)", "n" for "n.0"."""
    return demangled(symbol).name if is_renamed(symbol) else symbol


def _without(pattern: re.Pattern[str], name: str) -> str:
    """Remove nested brackets, but not those that are the name of an operator."""
    operator = _OPERATOR.search(name)
    head, tail = (name[: operator.start()], operator[0]) if operator else (name, "")
    while (shorter := pattern.sub("", head)) != head:
        head = shorter
    return head + tail


def _normal(name: str) -> str:
    return _BLANKS.sub("", " ".join(_UNSPOKEN.sub("", name).split()))


def _loose(signature: str) -> str:
    """`f(const Vec&)` is how people type `f(game::Vec const&)`."""
    head, bracket, parameters = signature.rpartition("(")
    return head + bracket + _QUALIFIERS.sub("", parameters) if bracket else signature


def keyword(name: str) -> str:
    """Return a word that every symbol of this name has in it, mangled or not."""
    outside = _OPERATOR.sub("", _without(_PARAMETERS, _without(_TEMPLATE_ARGUMENTS, name)))
    words = [word for word in re.findall(r"\w+", outside) if word not in ("const", "std")]
    return words[-1] if words else ""


def distance(name: str, symbol: str) -> int | None:
    """Return how much `name` leaves out of the symbol's name, from 0 up, or None if it differs.

    It may leave out parameters, template arguments, and outer namespaces or functions.
    """
    wanted, (own, signature) = _normal(name), map(_normal, demangled(symbol))
    plain = _without(_PARAMETERS, own)
    spellings = (
        (wanted, signature),
        (wanted, own),
        (wanted, plain),
        (_loose(wanted), _loose(signature)),
        (wanted, _without(_TEMPLATE_ARGUMENTS, _RUST_TRAIT.sub(r"\1", plain))),
    )
    for rank, (typed, spelling) in enumerate(spellings):
        if spelling == typed:
            return max(rank - 2, 0)
    is_tail = any(spelling.endswith("::" + typed) for typed, spelling in spellings)
    return len(spellings) if is_tail and not _SPECIAL.match(symbol) else None
