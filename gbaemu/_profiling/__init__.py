"""Profiles, coverage and a frame's timeline: what the core's tracers find."""
