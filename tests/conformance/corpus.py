"""The table of cases, their key scripts, and the folder that holds their ROMs."""

import csv
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
FOLDER_VARIABLE = "GBAEMU_CORPUS"
KEYS = ["A", "B", "SELECT", "START", "RIGHT", "LEFT", "UP", "DOWN", "R", "L"]


@dataclass(frozen=True)
class Case:
    name: str
    file: str
    sha256: str
    keys: str
    check: str
    arguments: tuple[str, ...]

    @property
    def group(self):
        return self.name.partition("/")[0]

    @property
    def title(self):
        return self.name.partition("/")[2]

    @property
    def checks(self):
        """How many checks the case counts for."""
        return int(self.arguments[1]) if self.check == "tally" else int(self.check != "look")

    def rom(self, folder):
        """Return the ROM's bytes, which must be the ones that the table names."""
        path = Path(folder, self.file)
        data = path.read_bytes()
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise ValueError(f"{path} is not the build that cases.tsv names: its SHA-256 differs")
        return data

    def inputs(self, frames):
        """Return the buttons of each of the first `frames` frames."""
        masks = np.zeros(frames, np.uint16)
        if self.keys != "-":
            for line in (HERE / "keys" / self.keys).read_text().splitlines():
                frame, held = line.split()
                masks[int(frame) :] = sum(1 << KEYS.index(k) for k in held.split("+") if k != "-")
        return masks


def read_table(name):
    with (HERE / name).open(newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def _case(row):
    check, *arguments = row["check"].split()
    return Case(row["case"], row["file"], row["sha256"], row["keys"], check, tuple(arguments))


CASES = [_case(row) for row in read_table("cases.tsv")]
GAMES = [case for case in CASES if case.group == "games"]
MGBA_PASSES = {row["case"]: int(row["mgba"]) for row in read_table("peers.tsv")}


def select(cases, patterns):
    """Return the cases of the named groups and those whose names hold a pattern; by default all."""
    groups = {case.group for case in cases}
    chosen = set()
    for pattern in map(str.lower, patterns):
        found = [
            case
            for case in cases
            if (case.group == pattern if pattern in groups else pattern in case.name.lower())
        ]
        if not found:
            raise ValueError(f"no case matches {pattern!r}; groups: {', '.join(sorted(groups))}")
        chosen.update(found)
    return [case for case in cases if case in chosen or not patterns]


def default_folder():
    return os.environ.get(FOLDER_VARIABLE) or None


def read_expected():
    return {row["case"]: int(row["passes"]) for row in read_table("expected.tsv")}


def write_expected(passes):
    rows = [f"{case.name}\t{passes[case.name]}\n" for case in CASES if case.name in passes]
    (HERE / "expected.tsv").write_text("case\tpasses\n" + "".join(rows))
