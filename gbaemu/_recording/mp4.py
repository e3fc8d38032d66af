"""Writing H.264 and AAC into an MP4 file, with PyAV."""

from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.extras import require
from gbaemu._base.timing import FRAME_RATE, SAMPLE_RATE

_AAC_RATE = 48_000  # AAC has no 32,768 Hz; PyAV resamples on the way in
_BT601 = 6  # FFmpeg's AVCOL_SPC_SMPTE170M, by which it converts RGB; untagged, players guess


class Mp4Encoder:
    """Encodes each frame as it comes, at the machine's exact rate."""

    def __init__(self, path: Path, scale: int, *, sound: bool) -> None:
        self._av = require("av", "video")
        self._scale = scale
        self._frames = 0
        self._samples = 0
        self._container = self._av.open(str(path), "w", "mp4", options={"movflags": "+faststart"})
        self._picture = self._container.add_stream(
            "h264", FRAME_RATE, options={"crf": "18", "preset": "veryfast"}
        )
        self._picture.width, self._picture.height = 240 * scale, 160 * scale
        self._picture.pix_fmt = "yuv420p"
        self._picture.codec_context.colorspace = _BT601
        self._sound = self._container.add_stream("aac", _AAC_RATE) if sound else None

    def add(self, rgb: NDArray[np.uint8]) -> None:
        """Append one of the machine's frames."""
        scaled = rgb.repeat(self._scale, axis=1).repeat(self._scale, axis=0)
        frame = self._av.VideoFrame.from_ndarray(scaled, format="rgb24")
        frame.pts, frame.time_base = self._frames, 1 / FRAME_RATE
        self._frames += 1
        self._container.mux(self._picture.encode(frame))

    def add_sound(self, samples: NDArray[np.int16]) -> None:
        """Append stereo samples at the machine's rate."""
        if self._sound is None or not len(samples):
            return
        frame = self._av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", "stereo")
        frame.sample_rate = SAMPLE_RATE
        frame.pts, frame.time_base = self._samples, Fraction(1, SAMPLE_RATE)
        self._samples += len(samples)
        self._container.mux(self._sound.encode(frame))

    def close(self) -> None:
        """Drain the encoders and finish the file."""
        with self._container:
            for stream in self._container.streams:
                self._container.mux(stream.encode(None))
