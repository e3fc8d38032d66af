"""Names for addresses: reading symbol files, and the expressions that use them."""

from gbaemu._symbols.address import Address, parse_address
from gbaemu._symbols.load import SymbolSource, load_symbols
from gbaemu._symbols.table import Symbol, Symbols

__all__ = ["Address", "Symbol", "SymbolSource", "Symbols", "load_symbols", "parse_address"]
