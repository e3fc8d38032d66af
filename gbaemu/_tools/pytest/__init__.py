"""The pytest plugin, which docs/testing.md describes.

Every run of pytest imports `plugin`, so only its fixtures import the other modules, and with them
NumPy and the core.
"""
