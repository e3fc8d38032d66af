"""Lists the public names and signatures. Run as a module, it rewrites surface.txt.

A release may add lines to that file. It may never change or remove one.
"""

import dataclasses
import enum
import importlib
import inspect
from pathlib import Path

from gbaemu import GBA

PINNED = Path(__file__).with_name("surface.txt")
MODULES = ["gbaemu", "gbaemu.affine", "gbaemu.rl"]
# Users get these from a machine and never construct them.
HANDED_OUT = {
    *("CPU", "Cart", "Event", "Frame", "IO", "Layer", "Memory", "PixelReport", "Recorder"),
    *("Scan", "Trigger", "Video", "Watch", "EnvState", "Rollout"),
}


def parameters(function):
    """The signature without annotations, which may be refined."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return ""
    plain = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return str(inspect.Signature([p for p in plain if p.name != "self"]))


def is_ours(cls):
    return cls.__module__.partition(".")[0] == "gbaemu"


def members(cls):
    """The public attributes that the class or one of our bases of it defines."""
    names = {name for base in cls.__mro__ if is_ours(base) for name in vars(base)}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    return {name: getattr(cls, name, None) for name in sorted(names) if not name.startswith("_")}


def walk(name, value, is_field=False):
    yield name, value, is_field
    if inspect.isclass(value) and is_ours(value):
        fields = {field for base in value.__mro__ for field in inspect.get_annotations(base)}
        for member, attribute in members(value).items():
            yield from walk(f"{name}.{member}", attribute, member in fields)


def public_objects():
    """Each qualified name, with its object and whether it is a field that its class describes."""
    for module in map(importlib.import_module, MODULES):
        for name in sorted(module.__all__):
            yield from walk(f"{module.__name__}.{name}", getattr(module, name))


def describe(name, value):
    if isinstance(value, enum.Enum):
        return f"{name} = {value.value}"
    if inspect.isclass(value) and issubclass(value, Exception | enum.Enum):
        return f"{name}: {', '.join(base.__name__ for base in value.__bases__)}"
    if inspect.isclass(value) and name.replace(".rl.", ".").split(".")[1] in HANDED_OUT:
        return name
    return name + (parameters(value) if callable(value) else "")


def environment_options():
    """The keywords that the signatures show only as **options."""
    from gbaemu.rl._episodes import Episodes
    from gbaemu.rl._settings import Options

    defaults = Episodes.__init__.__kwdefaults__ | GBA.__init__.__kwdefaults__
    return [
        f"gbaemu.rl option {name}={defaults[name]!r}" for name in sorted(Options.__annotations__)
    ]


def surface():
    return [describe(name, value) for name, value, _ in public_objects()] + environment_options()


if __name__ == "__main__":
    PINNED.write_text("\n".join(surface()) + "\n")
