"""Checks that the package installs and runs elsewhere: `python -m tests.install --help`."""
