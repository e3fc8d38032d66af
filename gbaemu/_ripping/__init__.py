"""Gathering the levels and sprites of a game while it runs."""
