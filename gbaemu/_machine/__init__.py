"""The parts of a machine, as Python sees them."""
