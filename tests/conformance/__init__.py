"""Public test ROMs and free games, run from a folder that the user names. See README.md."""
