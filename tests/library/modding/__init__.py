"""Changing a game, and taking its art out."""
