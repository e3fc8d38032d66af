"""Names for addresses: reading symbol files, and the expressions that use them."""

from gbaemu._symbols.address import Address, number_type, parse_address, type_of
from gbaemu._symbols.load import SymbolSource, load_symbols
from gbaemu._symbols.table import Symbol, Symbols

__all__ = [
    "Address",
    "Symbol",
    "SymbolSource",
    "Symbols",
    "load_symbols",
    "number_type",
    "parse_address",
    "type_of",
]
