"""Scenes as plain data, and machines that show them."""

import copy
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from gbaemu import GBA, Scanline, _core
from gbaemu._scripting.triggers import Cycle

# It halts for good: swi Halt, and a branch back.
IDLE_ROM = bytes.fromhex("000002ef fdffffea").ljust(0xC0, b"\0")
HIDDEN = 0x0200
BOOT_POSITION = 126 * 1232 + 847

KERNELS = {
    "plain": 0,
    "vectors": _core.SHORTCUT_VECTORS,
    "avx2": _core.SHORTCUT_VECTORS | _core.SHORTCUT_AVX2,
}
AFFINE = [f"BG{n}{part}" for n in (2, 3) for part in ("PA", "PB", "PC", "PD", "X", "Y")]
SCROLL = [f"BG{n}{axis}OFS" for n in range(4) for axis in "HV"]
CONTROL = [f"BG{n}CNT" for n in range(4)]
WINDOWS = ["WIN0H", "WIN1H", "WIN0V", "WIN1V", "WININ", "WINOUT"]
EFFECTS = ["BLDCNT", "BLDALPHA", "BLDY"]
REGISTERS = ["DISPCNT", "GREENSWAP", "MOSAIC", *CONTROL, *SCROLL, *AFFINE, *WINDOWS, *EFFECTS]


def rgb(red, green, blue):
    return red | green << 5 | blue << 10


@dataclass
class Scene:
    io: dict = field(default_factory=dict)
    vram: np.ndarray = field(default_factory=lambda: np.zeros(0x18000, np.uint8))
    palette: np.ndarray = field(default_factory=lambda: np.zeros(512, np.uint16))
    oam: np.ndarray = field(default_factory=lambda: np.tile(np.uint16([HIDDEN, 0, 0, 0]), (128, 1)))

    def __post_init__(self):
        identity = {name: 256 for name in AFFINE if name.endswith(("PA", "PD"))}
        self.io = dict.fromkeys(REGISTERS, 0) | identity | self.io

    def changed(self, **registers):
        scene = copy.deepcopy(self)
        scene.io |= registers
        return scene

    def flat_background(self, n, color, priority=0):
        """Make a text background one colour, with a map block, a tile and a bank of its own."""
        self.io[f"BG{n}CNT"] = priority | 28 + n << 8
        self.vram[32:64] = 0x11
        self.vram[2048 * (28 + n) :][:2048].view(np.uint16)[:] = 1 | n << 12
        self.palette[16 * n + 1] = color
        return self

    def flat_sprite(self, number, color, *, x=0, y=0, priority=0, attr0=0, attr1=0):
        """Make a sprite one colour, from tile 512 on. The bank is its number's."""
        self.vram[0x14000:0x16000] = 0x11
        self.oam[number, :3] = y | attr0, x | attr1, 512 | priority << 10 | number % 16 << 12
        self.palette[256 + 16 * (number % 16) + 1] = color
        return self

    def load(self, gba):
        for name, value in self.io.items():
            setattr(gba.io, name, value)
        gba.mem.vram[:], gba.mem.palette[:], gba.mem.oam[:] = self.vram, self.palette, self.oam

    def machine(self):
        """Return a machine at the end of a frame. The next one is the scene as it settles."""
        gba = GBA(IDLE_ROM)
        self.load(gba)
        gba.step(2, render=False)
        return gba

    def capture(self, *changes):
        """Return the scene's frame, with (line, function of the machine) pairs run on the way."""
        gba = self.machine()
        at_lines(gba, changes)
        return gba.capture()


def at_lines(gba, changes):
    """Call each function as its line begins.

    That counts as the HBlank above, except for mosaic counters and windows' rows.
    """
    by_line = defaultdict(list)
    for line, change in changes:
        by_line[line].append(change)
    for line, functions in by_line.items():
        gba.watch(Scanline(line), lambda _, functions=functions: [f(gba) for f in functions])


def run_to(gba, line, cycle):
    """Run an idle machine to that moment of the frame, drawing on the way."""
    position = (gba.cycles + BOOT_POSITION) % (228 * 1232)
    gba._run(2, True, until=gba.cycles + (1232 * line + cycle - position) % (228 * 1232))


def at_cycles(gba, changes):
    """Call each function of (line, cycle, function) at that moment of a frame, in their order."""
    moments = {}
    for line, cycle, change in changes:
        moments.setdefault(1232 * line + cycle, []).append(change)

    for moment, functions in moments.items():
        wait = (moment - gba.cycles - BOOT_POSITION) % (228 * 1232)
        gba.watch(Cycle(gba.cycles + wait), lambda _, todo=functions: [f(gba) for f in todo])


def store(address, *halfwords, step=2):
    """Return a function that has DMA write them. The first ends 5 cycles later, unless it waits."""

    def start(gba):
        gba.mem.write(0x03000000, np.uint16(halfwords))
        control = 0x8000 if step else 0x8040
        write(DMA3SAD=0x03000000, DMA3DAD=address, DMA3CNT_L=len(halfwords), DMA3CNT_H=control)(gba)

    return start


def write(**registers):
    return lambda gba: [setattr(gba.io, name, value) for name, value in registers.items()]


def random_matrix(random):
    choices = [
        [256, 0, 0, 256],
        random.integers(-400, 400, 4),
        random.integers(-400, 400, 4) * [1, 0, 0, 1],
        random.integers(-32768, 32768, 4) >> random.integers(0, 12, 4),
    ]
    return np.array(choices[random.choice(4, p=[0.2, 0.5, 0.15, 0.15])]) & 0xFFFF


def random_registers(random, mode):
    def sometimes(chance, value):
        return int(value) if random.random() < chance else 0

    io = {name: int(random.integers(0x10000)) for name in REGISTERS}
    layers = random.integers(32) | random.integers(32) | sometimes(0.7, 0x14)
    io["DISPCNT"] = int(mode | io["DISPCNT"] & 0x70 | layers << 8)
    io["DISPCNT"] |= sometimes(0.6, random.integers(8) << 13)
    io["GREENSWAP"] = sometimes(0.1, 1)
    io["MOSAIC"] = sometimes(0.4, io["MOSAIC"])
    for name in ("WININ", "WINOUT"):
        io[name] |= int(random.integers(0x10000))
    for n in (2, 3):
        io |= {f"BG{n}P{p}": int(v) for p, v in zip("ABCD", random_matrix(random), strict=True)}
        for axis in "XY":
            reach = 1 << 27 if random.random() < 0.1 else 20_000
            io[f"BG{n}{axis}"] = int(random.integers(-reach // 2, reach))
    return io


def random_scene(seed):
    """Return a scene with random bits everywhere, thinned so that every layer gets to show."""
    random = np.random.default_rng(seed)
    scene = Scene(random_registers(random, mode=[0, 1, 2, 3, 4, 5, 0, 1, 0, 2, 0, 6][seed % 12]))
    scene.palette[:] = random.integers(0x10000, size=512)
    scene.vram[:] = random.integers(256, size=scene.vram.size, dtype=np.uint8)
    scene.vram &= random.choice(np.uint8([0, 0x0F, 0xF0, 0xFF, 0xFF]), scene.vram.size)
    scene.vram.reshape(-1, 16)[random.random(scene.vram.size // 16) < 0.2] = 0

    scene.oam[:] = random.integers(0x10000, size=(128, 4))
    scene.oam[:, 3] = np.concatenate([random_matrix(random) for _ in range(32)])
    if random.random() < 0.3:  # enough on a line to use up its budget
        scene.oam[:, 0] = scene.oam[:, 0] & 0xFF0F | 0x20
        scene.oam[:, 1] = scene.oam[:, 1] & 0xFEFF | 0x8000
    else:
        scene.oam[random.random(128) < random.random(), 0] = HIDDEN
    if random.random() < 0.4:  # few banks, as in most games
        scene.vram &= 0x0F | 0x10 << int(random.integers(4))
        scene.oam[:, 2] &= 0x0FFF | 0x1000 << int(random.integers(4))
    return scene


def assert_same_frame(frame, expected, lines=slice(None)):
    """Compare all planes with those of another frame, or of the reference renderer's."""
    for name, layer in expected.layers.items():
        for plane in ("mask", "index", "color", "priority"):
            ours, theirs = getattr(frame.layers[name], plane), getattr(layer, plane)
            np.testing.assert_array_equal(ours[lines], theirs[lines], f"{name}.{plane}")
    for plane in ("sprite_ids", "window", "top", "color"):
        ours, theirs = getattr(frame, plane), getattr(expected, plane)
        np.testing.assert_array_equal(ours[lines], theirs[lines], plane)
