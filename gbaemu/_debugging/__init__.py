"""The guest in the terms of its source: variables, backtraces, stepping, and what went wrong."""
