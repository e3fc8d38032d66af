"""What every layer uses. Nothing here knows of a machine."""
