"""The widget's script and style, from the files in `static`."""

import re
from importlib import resources

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_STYLES = ("layout", "controls", "screen", "panels", "report")


def _read(name: str) -> str:
    return resources.files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def style() -> str:
    return "\n".join(_read(f"{name}.css") for name in _STYLES)


def script() -> str:
    """Return main.js with the modules that it imports in front of it.

    A widget's module is sent as text, so it has no folder to import from. Joined like this, the
    modules share one scope: no two may use one name at their top level.
    """
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            source = _read(name)
            for imported in _IMPORT.findall(source):
                add(imported)
            modules[name] = f"// ---- {name} ----\n{_IMPORT.sub('', source)}"

    add("main.js")
    return "\n".join(modules.values())
