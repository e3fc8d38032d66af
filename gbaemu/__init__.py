"""A Game Boy Advance emulator for Python that can explain every pixel."""

import lazy_loader

# The names in __init__.pyi load on first use: pytest imports this package in every run, for the
# plugin's sake, and a run that does not use it should not pay for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
