"""The demo's pictures and music, drawn and composed by code: `python -m art FOLDER`."""
