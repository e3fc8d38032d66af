"""`rl` and the tools use the public API or gbaemu._internal, and no private part of a machine."""

import ast
from pathlib import Path

import gbaemu
from gbaemu import DEMO_ROM, GBA, Batch, Exec, Recording

PACKAGE = Path(gbaemu.__file__).parent


def test_no_tool_reaches_into_a_machine(tmp_path):
    with GBA(DEMO_ROM) as gba:
        parts = [gba, gba.mem, gba.cpu, gba.cart, gba.symbols, gba.save_state(), Batch(gba, 1)]
        parts += [Exec(0), Recording(), gba.record_input(), gba.record_video(tmp_path / "a.gif")]
        private = {name for part in parts for name in dir(part) if name[0] == "_" != name[1]}
    reached = [
        f"{path.relative_to(PACKAGE)}:{node.lineno} {ast.unparse(node)}"
        for folder in ("rl", "_tools")
        for path in (PACKAGE / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute)
        and node.attr in private
        and ast.unparse(node.value) not in ("self", "super()")
    ]
    assert reached == []
