"""The window of `gbaemu play`. All but `game` needs pygame."""
