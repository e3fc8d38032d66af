"""Commands that measure gbaemu, most of them beside mGBA. See README.md."""
