"""Guest programs that do what commercial games are known to do. README.md lists the behaviours."""
