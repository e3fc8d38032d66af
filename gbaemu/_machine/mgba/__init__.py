"""Importing the states of mGBA: their files, their hardware, and calls into its own BIOS."""
