"""The built-in BIOS, call by call, against GBATEK's descriptions written out in Python."""
