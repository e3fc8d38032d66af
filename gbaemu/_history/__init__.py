"""Running backwards, from states and replay."""
