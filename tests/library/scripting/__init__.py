"""Triggers, watches, calls, the log and symbols."""
