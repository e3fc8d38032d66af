"""Input recordings: their text format, and making and replaying them."""
