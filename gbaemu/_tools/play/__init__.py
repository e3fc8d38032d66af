"""The window of `gbaemu play`, and the live views of `GBA.show`."""
