"""Faults, crashes, and the guest in the terms of its source."""
