"""A server for gdb's remote protocol (the gdb manual, "GDB Remote Serial Protocol")."""
