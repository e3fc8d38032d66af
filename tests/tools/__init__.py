"""The command line, the window, the plugin and the inspector."""
