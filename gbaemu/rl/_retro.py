"""stable-retro's data.json and scenario.json, as the fields of a task."""

import json
import re
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gbaemu._base.files import read_text
from gbaemu._base.memory_map import EWRAM, SAVE_CHIPS
from gbaemu.rl._actions import button_names
from gbaemu.rl._errors import TaskError, brief, check_keys, reading, unknown, within
from gbaemu.rl._formula import finite, quote
from gbaemu.rl._variables import MASK_LIMIT, Variable

SIZE_LIMIT = 1 << 20

_OPERATIONS = {
    "equal": "({} == {})",
    "negative-equal": "({} == -({}))",
    "not-equal": "({} != {})",
    "less-than": "({} < {})",
    "greater-than": "({} > {})",
    "less-or-equal": "({} <= {})",
    "greater-or-equal": "({} >= {})",
    "nonzero": "({} != 0)",
    "zero": "({} == 0)",
    "positive": "({} > 0)",
    "negative": "({} < 0)",
    "sign": "sign({})",
}
_MEASURE_KEYS = ("measurement", "op", "reference")
_LUA = "Lua is not run; write it as a formula or a Python function"
_UNSUPPORTED = {
    "script": _LUA,
    "scripts": _LUA,
    "crop": "crop the observation with a wrapper",
    "crops": "a machine has one player",
    "rewards": "a machine has one player",
}
# What stable-retro allows on the GBA unless a scenario says otherwise.
_DEFAULT_ACTIONS = (
    ("", "UP", "DOWN"),
    ("", "LEFT", "RIGHT"),
    ("", "A", "B", "SELECT", "A+B", "A+SELECT", "B+SELECT", "A+B+SELECT"),
    ("", "L", "R", "L+R"),
)
_TYPE = re.compile(r"[<>|=]([ui][1-4]|[dn][1-8])")
_GUEST_MEMORY = range(EWRAM.start, SAVE_CHIPS.end)


def read(data: Path, scenario: Path | None, ignore: Collection[str]) -> dict[str, Any]:
    """Return the arguments of Task. Without any scenario, the variables are all there is."""
    data = data / "data.json" if data.is_dir() else data
    if scenario is None and data.with_name("scenario.json").exists():
        scenario = data.with_name("scenario.json")
    importer = _Importer([ignore] if isinstance(ignore, str) else ignore)
    with reading(data):
        fields = {"variables": importer.variables(_load(data)), "actions": _DEFAULT_ACTIONS}
    if scenario is None:
        return fields
    with reading(scenario):
        return fields | importer.scenario(_load(scenario))


def _load(path: Path) -> Any:
    try:
        return json.loads(read_text(path, SIZE_LIMIT, TaskError))
    except json.JSONDecodeError as error:
        raise TaskError(f"it is not valid JSON: {error}") from None


class _Importer:
    def __init__(self, ignore: Collection[str]) -> None:
        self.ignore = ignore
        self.names: Collection[str] = ()

    def table(self, value: Any, keys: Collection[str] | None = None) -> dict[str, Any]:
        """Return a JSON object without the keys to ignore, and refuse any others but `keys`."""
        if not isinstance(value, dict):
            raise TaskError(f"expected an object, not {brief(value)}")
        if keys is None:
            return value
        table = {key: item for key, item in value.items() if key not in self.ignore}
        for key in table:
            if key in _UNSUPPORTED:
                raise TaskError(
                    f"{key!r} is not supported: {_UNSUPPORTED[key]}. "
                    f"Pass ignore=[{key!r}] to import the rest"
                )
        check_keys(table, keys)
        return table

    def variables(self, data: Any) -> dict[str, Variable]:
        if "info" not in self.table(data):
            raise TaskError("it has no 'info', so it is not a data.json")
        variables = {}
        for name, entry in self.table(self.table(data, ["info"]).get("info", {})).items():
            with within(f"info.{name}"):
                variables[name] = _variable(self.table(entry, ["address", "type", "mask"]))
        self.names = variables.keys()
        return variables

    def scenario(self, value: Any) -> dict[str, Any]:
        scenario = self.table(value, ["reward", "done", "actions"])
        fields: dict[str, Any] = {}
        with within("reward"):
            fields["reward"] = self.reward(scenario.get("reward", {}))
        with within("done"):
            done = self.done(scenario.get("done", {}))
            fields["terminate"] = [] if done == "False" else [done]
        with within("actions"):
            if groups := _array(scenario.get("actions", [])):
                fields["actions"] = [
                    [button_names("+".join(_array(buttons))) for buttons in _array(group)]
                    for group in groups
                ]
        return fields

    def measured(self, name: str, entry: dict[str, Any], default: str) -> str:
        if name not in self.names:
            raise TaskError(unknown("variable", name, self.names))
        forms = {"absolute": quote(name), "delta": f"delta({quote(name)})"}
        measurement = str(entry.get("measurement", default))
        check_keys([measurement], forms, "measurement")
        if "op" not in entry:
            return forms[measurement]
        check_keys([str(entry["op"])], _OPERATIONS, "op")
        reference = int(finite(entry.get("reference", 0)))
        return _OPERATIONS[entry["op"]].format(forms[measurement], reference)

    def reward(self, value: Any) -> list[str]:
        table = self.table(value, ["variables", "time"])
        terms = []
        for name, item in self.table(table.get("variables", {})).items():
            with within(name):
                entry = self.table(item, [*_MEASURE_KEYS, "reward", "penalty"])
                measured = self.measured(name, entry, "delta")
                gain, loss = finite(entry.get("reward", 0)), finite(entry.get("penalty", 0))
            sides = [(gain, f"max({measured}, 0)"), (loss, f"min({measured}, 0)")]
            sides = [(gain, measured)] if gain == loss else sides
            terms += [f"{weight!r} * {side}" for weight, side in sides if weight]
        with within("time"):
            time = self.table(table.get("time", {}), ["reward", "penalty"])
            if finite(time.get("penalty", 0)):
                warnings.warn(
                    "reward.time.penalty has no effect in stable-retro, and so none here: "
                    "give a negative reward.time.reward instead",
                    stacklevel=5,
                )
            each_frame = finite(time.get("reward", 0))
        return [*terms, repr(each_frame)] if each_frame else terms

    def done(self, value: Any) -> str:
        table = self.table(value, ["variables", "nodes", "condition"])
        condition = str(table.get("condition", "any"))
        check_keys([condition], ["any", "all"], "condition")
        tests = []
        for name, item in self.table(table.get("variables", {})).items():
            with within(name):
                entry = self.table(item, _MEASURE_KEYS)
                measured = self.measured(name, entry, "absolute")
            tests.append(f"{measured} > 0" if entry.get("op", "sign") == "sign" else measured)
        for name, node in self.table(table.get("nodes", {})).items():
            with within(name):
                tests.append(f"({self.done(node)})")
        return (" and " if condition == "all" else " or ").join(tests) or str(condition == "all")


def _array(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TaskError(f"expected an array, not {brief(value)}")
    return value


def _variable(entry: dict[str, Any]) -> Variable:
    if not entry.keys() >= {"address", "type"}:
        raise TaskError("it needs an 'address' and a 'type'")
    if not _TYPE.fullmatch(str(entry["type"])):
        raise TaskError(
            f"the type {brief(entry['type'])} is not supported: the byte orders are < > | =, and "
            "the formats u and i of 1 to 4 bytes, and d and n of 1 to 8"
        )
    address = entry["address"]
    if type(address) is float and address.is_integer():  # JSON has one kind of number
        address = int(address)
    if type(address) is not int:
        raise TaskError(
            f"the address is a whole decimal number without quotes, not {brief(address)}"
        )
    if address not in _GUEST_MEMORY:
        raise TaskError(
            f"{brief(address)} is not an address in a GBA, whose RAM begins at 33554432 "
            "(0x02000000): is this a game of another console?"
        )
    mask = entry.get("mask")
    if type(mask) is int and mask < 0 and entry["type"][1] != "i":  # all bits but some
        mask &= MASK_LIMIT
    return Variable(address, entry["type"], mask)
