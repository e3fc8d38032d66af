"""mGBA, from Debian's libmgba-dev, behind the part of GBA's interface that comparisons need."""

import ctypes
import functools
import os
import subprocess
import tempfile
from ctypes import c_bool, c_char_p, c_size_t, c_void_p
from pathlib import Path
from types import SimpleNamespace

import numpy as np

SAVE_LIMIT = 128 * 1024
SAMPLES_PER_FRAME = 600  # rounded well up

SIGNATURES = {
    "open": (c_void_p, c_char_p, c_char_p, c_size_t, c_void_p),
    "close": (None, c_void_p),
    "play": (c_size_t, c_void_p, c_void_p, c_size_t, c_void_p, c_size_t),
    "frame_count": (c_size_t, c_void_p),
    "read": (None, c_void_p, c_size_t, c_void_p, c_size_t),
    "state_size": (c_size_t, c_void_p),
    "save_state": (None, c_void_p, c_void_p, c_size_t),
    "save_file": (c_bool, c_void_p, c_char_p, c_size_t),
    "step": (None, c_void_p, c_size_t),
    "load_state": (c_bool, c_void_p, c_void_p, c_size_t),
    "export_save": (c_size_t, c_void_p, c_void_p, c_size_t),
}


class MgbaMissing(Exception):
    pass


@functools.cache
def driver():
    """Build and load mgba_driver.c, or raise MgbaMissing."""
    source = Path(__file__).with_name("mgba_driver.c")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        built = Path(folder, "driver.so")
        command = ["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", source, "-o", built, "-lmgba"]
        try:
            subprocess.run(command, check=True, capture_output=True)
            library = ctypes.CDLL(str(built))
        except (OSError, subprocess.CalledProcessError) as error:
            raise MgbaMissing("needs a C compiler and mGBA 0.10's libmgba-dev") from error
    functions = {name: getattr(library, f"driver_{name}") for name in SIGNATURES}
    for name, function in functions.items():
        function.restype, *arguments = SIGNATURES[name]
        function.argtypes = arguments
    return SimpleNamespace(**functions)


class Mgba:
    """One machine. With `picture` it draws every frame; without, none. `save` is bytes."""

    _core = None

    def __init__(self, rom, *, picture=True, audio=False, save=None):
        self._driver = driver()
        self._pixels = np.zeros((160, 240, 4), np.uint8) if picture else None
        self._samples = [] if audio else None
        self.buttons = 0
        with tempfile.TemporaryDirectory() as folder:
            if isinstance(rom, bytes):
                Path(folder, "rom.gba").write_bytes(rom)
                rom = Path(folder, "rom.gba")
            pixels = self._pixels.ctypes.data if picture else None
            self._core = self._driver.open(os.fsencode(rom), save, len(save or b""), pixels)
        if not self._core:
            raise ValueError("mGBA cannot load this ROM")

    def __del__(self):
        if self._core:
            self._driver.close(self._core)

    @property
    def mem(self):
        return SimpleNamespace(read=self._read)

    @property
    def cart(self):
        return SimpleNamespace(export_save=self._export_save)

    @property
    def frame_count(self):
        return self._driver.frame_count(self._core)

    def step(self, frames=1):
        self.play(np.full(frames, self.buttons))

    def play(self, inputs):
        masks = np.ascontiguousarray(inputs, np.uint16)
        run = functools.partial(self._driver.play, self._core, masks.ctypes.data, len(masks))
        if self._samples is None:
            run(None, 0)
        else:
            samples = np.empty((SAMPLES_PER_FRAME * len(masks), 2), np.int16)
            self._samples.append(samples[: run(samples.ctypes.data, len(samples))])
        if len(masks):
            self.buttons = int(masks[-1])

    def screen(self):
        """Return RGB. mGBA blends on 8 bits, so a blended pixel can be one 5-bit level off."""
        return self._pixels[..., :3].copy()

    def read_audio(self):
        """Drain the samples, which mGBA has high-pass filtered. Its full scale is 3/4 of ours."""
        samples, self._samples = self._samples, []
        return np.concatenate([np.empty((0, 2), np.int16), *samples])

    def save_state(self, out=None, *, times=1):
        """Return a raw state, which has no battery save. `times` repeats the call inside C."""
        if out is None:
            out = ctypes.create_string_buffer(self._driver.state_size(self._core))
        self._driver.save_state(self._core, out, times)
        return out

    def save_file(self, path, *, png=True):
        """Write a state with the battery save and the clock, as mGBA's front ends do."""
        assert self._driver.save_file(self._core, os.fsencode(path), 30 | png)

    def step_instruction(self, n=1):
        self._driver.step(self._core, n)

    def load_state(self, state, *, times=1):
        if not self._driver.load_state(self._core, state, times):
            raise ValueError("mGBA refuses this state")

    def _read(self, address, size):
        out = ctypes.create_string_buffer(size)
        self._driver.read(self._core, address, out, size)
        return out.raw

    def _export_save(self):
        out = ctypes.create_string_buffer(SAVE_LIMIT)
        return out[: self._driver.export_save(self._core, out, SAVE_LIMIT)]
