"""Tasks for freely distributed games. docs/benchmark.md has their sources and scores.

Scores are compared across papers, so a task never changes: a better one gets a new version.
"""

from typing import Any, NamedTuple

from gbaemu._recording.recording import Recording
from gbaemu.rl._task import Task

_PAD = ("", "UP", "DOWN", "LEFT", "RIGHT")


class Game(NamedTuple):
    """A task, and the options with which it is registered."""

    task: Task
    options: dict[str, Any]


def _game(sha1: str, keys: str, frame_skip: int, hold: int | None, **fields: Any) -> Game:
    """`keys` are the lines of a recording from power-on, joined by commas."""
    start = Recording.parse(keys.replace(",", "\n"))
    task = Task(**{"rom_sha1": sha1, "start": start, "max_frames": 3600, **fields})
    return Game(task, {"frame_skip": frame_skip, "hold": hold, "sticky": 0.25, "noop_max": 30})


GAMES = {
    "2048": _game(
        "50aa86eea9e5aee06cd0e4432f59dce58c123026",
        keys=("600 START, 606 -, 660 A, 666 -, 700 end"),
        frame_skip=8,
        hold=4,
        variables={"score": (0x03001B28, "u32"), "over": (0x03001AF4, "u8")},
        reward="delta(best(score))",
        terminate="over",
        actions=_PAD,
        max_frames=7200,
    ),
    "Bloxorz": _game(
        "351fdf45c636ffff5a4e9692de9211a2a317f92f",
        keys=(
            "600 START, 606 -, 660 A, 666 -, 720 START, 726 -, 780 A, 786 -, 840 START, 846 -, "
            "900 A, 906 -, 960 A, 966 -, 1000 A, 1006 -, 1040 A, 1046 -, 1080 A, 1086 -, 1120 A, "
            "1126 -, 1160 A, 1166 -, 1200 A, 1206 -, 1240 A, 1246 -, 1280 A, 1286 -, 1320 A, "
            "1326 -, 1360 A, 1366 -, 1400 A, 1406 -, 1430 end"
        ),
        frame_skip=32,
        hold=4,
        variables={
            "x": (0x020083E8, "i32"),
            "y": (0x020083EC, "i32"),
            "moves": (0x02008600, "u32"),
            "stage": (0x020083DC, "u8"),
        },
        reward={"squares": "delta(places(stage, x, y))", "stages": "100 * delta(best(stage))"},
        actions=_PAD,
    ),
    "ButanoFighter": _game(
        "36efe397badf199c0339222dc825013c06b86423",
        keys=(
            "600 START, 606 -, 660 A, 666 -, 720 START, 726 -, 780 A, 786 -, 840 START, 846 -, "
            "900 A, 906 -, 960 A, 966 -, 1000 A, 1006 -, 1040 A, 1046 -, 1080 A, 1086 -, 1120 A, "
            "1126 -, 1160 A, 1166 -, 1200 A, 1206 -, 1240 A, 1246 -, 1280 A, 1286 -, 1320 A, "
            "1326 -, 1360 A, 1366 -, 1400 A, 1406 -, 1440 LEFT+B, 1465 RIGHT+B, 1515 LEFT+B, "
            "1540 LEFT+B, 1565 RIGHT+B, 1615 LEFT+B, 1640 LEFT+B, 1665 RIGHT+B, 1700 end"
        ),
        frame_skip=4,
        hold=None,
        variables={"experience": (0x030077D4, "i32"), "scene": (0x0203FF14, "u32")},
        terminate="scene == 0",
        reward="delta(best(experience))",
        actions=[["", "UP", "DOWN", "LEFT", "RIGHT"], ["", "B"]],
    ),
    "CollieDefense": _game(
        "34d8df684a291e6eb4b33e47f3cc57f629460538",
        keys=("600 START, 606 -, 660 A, 666 -, 700 end"),
        frame_skip=16,
        hold=4,
        variables={"health": (0x03007ECE, "i8")},
        reward="min(delta(health), 0)",
        terminate="health <= 0",
        actions=[*_PAD, "A", "B"],
        max_frames=7200,
    ),
    "Feline": _game(
        "34b5aff6a7a3d752027ea1d2fd53e03bb8964529",
        keys=("600 START, 606 -, 660 A, 666 -, 720 START, 726 -, 780 A, 786 -, 830 end"),
        frame_skip=4,
        hold=None,
        variables={"x": (0x03004758, "i32"), "y": (0x0300475C, "i32")},  # in 4,096ths of a pixel
        reward="delta(places(x >> 16, y >> 16))",
        actions=[["", "UP", "DOWN", "LEFT", "RIGHT"], ["", "A", "B"]],
    ),
    "GrandPrix": _game(
        "c0769fe3e4771a50ee92db37112d1532edc8a8ee",
        keys=(
            "600 START, 606 -, 660 A, 666 -, 720 START, 726 -, 780 A, 786 -, 840 START, 846 -, "
            "900 A, 906 -, 960 A, 966 -, 1000 A, 1006 -, 1040 A, 1046 -, 1080 A, 1086 -, 1120 A, "
            "1126 -, 1160 A, 1166 -, 1200 A, 1206 -, 1240 A, 1246 -, 1280 A, 1286 -, 1320 A, "
            "1326 -, 1360 A, 1366 -, 1400 A, 1406 -, 1420 end"
        ),
        frame_skip=4,
        hold=None,
        variables={"speed": (0x03006FD4, "i32"), "fallen": (0x03007001, "u8")},
        reward="speed / 37000",  # the screen's MPH, for each second
        terminate="fallen",
        actions=["", "A", "A+LEFT", "A+RIGHT", "LEFT", "RIGHT", "B"],
    ),
    "HatWizard": _game(
        "7a71e655e750922e4d2fa2795056f6c83b43b785",
        keys=("600 START, 606 -, 660 A, 666 -, 700 end"),
        frame_skip=4,
        hold=None,
        variables={"x": (0x030077F8, "i32"), "level": (0x030071FC, "u8")},  # x: 1,024ths of a pixel
        reward="delta(best(1000 * level + (x >> 10)))",
        actions=[["", "LEFT", "RIGHT"], ["", "A"]],
    ),
    "MeteoRain": _game(
        "b4c1e155fd6e7e05baccc8b8bea80a9185b0cd40",
        keys=("600 START, 606 -, 660 A, 666 -, 720 START, 726 -, 740 end"),
        frame_skip=4,
        hold=None,
        variables={"score": (0x020096D0, "u8"), "result": (0x02009350, "u8")},
        reward="delta(best(score))",
        terminate="result != 255",
        actions=["", "LEFT", "RIGHT"],
    ),
    "Minicraft": _game(
        "dc7faa4952986d5c5f0e3b32203936cd717f97eb",
        keys=(
            "600 START, 606 -, 660 A, 666 -, 720 START, 726 -, 780 A, 786 -, 840 START, 846 -, "
            "900 A, 906 -, 960 A, 966 -, 1000 A, 1006 -, 1040 A, 1046 -, 1080 A, 1086 -, 1120 A, "
            "1126 -, 1160 A, 1166 -, 1200 A, 1206 -, 1240 A, 1246 -, 1280 A, 1286 -, 1300 end"
        ),
        frame_skip=8,
        hold=None,
        variables={
            "x": (0x02033A58, "u16"),
            "y": (0x02033A5A, "u16"),
            "health": (0x02033A5C, "i8"),
        },
        reward="delta(places(x >> 4, y >> 4))",
        terminate="health <= 0",
        actions=[*_PAD, "A"],
    ),
    "MicroCity": _game(
        "c3e8f7fe01e05eda8bdb52a35db0d6dc92554e42",
        keys=(
            "600 START, 606 -, 720 DOWN, 726 -, 780 DOWN, 786 -, 840 A, 846 -, 900 A, 906 -, "
            "1000 end"
        ),
        frame_skip=16,
        hold=4,
        variables={"funds": (0x030040EC, "i32")},
        reward="delta(funds)",
        actions=[*_PAD, "A", "B", "SELECT"],
    ),
    "Xniq": _game(
        "f39342801cd9c4133631ee5b59fab7ddb94ce470",
        keys=(
            "600 START, 606 -, 660 A, 666 -, 720 START, 726 -, 780 A, 786 -, 840 START, 846 -, "
            "900 A, 906 -, 960 A, 966 -, 1000 A, 1006 -, 1040 A, 1046 -, 1080 A, 1086 -, 1100 end"
        ),
        frame_skip=8,
        hold=5,
        variables={"score": (0x02000EC0, "i32"), "time": (0x02000EC4, "i32")},
        reward="delta(best(score))",
        terminate="time <= 0",
        actions=[*_PAD, "A+UP", "A+DOWN", "A+LEFT", "A+RIGHT"],
        max_frames=7200,
    ),
}

TASKS = {name: game.task for name, game in GAMES.items()}
