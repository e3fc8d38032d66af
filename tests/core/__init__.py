"""The emulated hardware, tested through guest programs."""
