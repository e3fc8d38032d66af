"""A Game Boy Advance emulator for Python that can explain every pixel."""
