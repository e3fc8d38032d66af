"""Filming a run. The files are read back with Pillow's and FFmpeg's decoders."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from gbaemu import NoFrameError, Scanline
from gbaemu._recording.gif import GifEncoder
from tests.support.probe import BLUE, GREEN, TONE_HZ, digest, pitch, probe

SECONDS_A_FRAME = 280_896 / 2**24


def read_gif(path):
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        return [
            (np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]


def test_a_gif_has_every_other_frame_and_lasts_as_long_as_the_run(tmp_path):
    gba = probe(3)
    gba.buttons = "B"
    twin = gba.copy()
    with gba.record_video(tmp_path / "run.gif", scale=2) as video:
        gba.step(60, render=False)
    pictures = read_gif(tmp_path / "run.gif")
    assert (video.frames, len(pictures)) == (60, 30)
    for picture, _ in pictures:
        twin.step()
        assert np.array_equal(picture, twin.screen().repeat(2, 0).repeat(2, 1))
        twin.step()
    assert sum(delay for _, delay in pictures) == pytest.approx(60_000 * SECONDS_A_FRAME, abs=10)
    assert digest(gba) == digest(twin)


def test_a_gif_keeps_256_colours_exactly_when_only_a_part_changes(tmp_path):
    random = np.random.default_rng(1)
    colours = random.integers(0, 256, (256, 3), np.uint8)
    first = colours[random.integers(0, 256, (160, 240))]
    second = first.copy()
    second[40:50, 100:130] = random.integers(0, 256, (10, 1, 3))
    encoder = GifEncoder(tmp_path / "a.gif", 1)
    for picture in (first, first, first, first, second):
        encoder.add(picture)
    encoder.close()
    (one, delay), (two, _) = read_gif(tmp_path / "a.gif")
    assert np.array_equal(one, first)
    assert np.array_equal(two, second)
    assert delay == 70  # four frames, to the nearest hundredth of a second


def test_an_mp4_has_each_frame_and_the_sound(tmp_path):
    av = pytest.importorskip("av", reason="needs the extra 'video'")
    gba = probe(30, audio=True)
    with gba.record_video(tmp_path / "run.MP4"):
        gba.play(["A"] * 30 + ["START"] * 30)
    with av.open(tmp_path / "run.MP4") as file:
        assert float(file.streams.video[0].average_rate) == pytest.approx(1 / SECONDS_A_FRAME)
        pictures = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    assert (len(pictures), pictures[0].shape) == (60, (320, 480, 3))
    assert np.allclose(pictures[15], GREEN, atol=4)
    assert np.allclose(pictures[45], BLUE, atol=4)
    with av.open(tmp_path / "run.MP4") as file:
        left = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    assert len(left) / 48_000 == pytest.approx(60 * SECONDS_A_FRAME, abs=0.03)
    assert pitch(left, 48_000) == pytest.approx(TONE_HZ, abs=2)


def test_a_machine_without_audio_gives_a_silent_mp4(tmp_path):
    av = pytest.importorskip("av", reason="needs the extra 'video'")
    gba = probe()
    with gba.record_video(tmp_path / "run.mp4", scale=1):
        gba.step(2)
    with av.open(tmp_path / "run.mp4") as file:
        assert [stream.type for stream in file.streams] == ["video"]


def test_lookaheads_and_a_frame_that_began_undrawn_are_left_out(tmp_path):
    gba = probe(2)
    gba.run_until(Scanline(80), render=False)
    with gba.record_video(tmp_path / "run.gif") as video:
        gba.step(3)
        with gba.lookahead():
            gba.step(10)
    assert video.frames == 2


def test_the_film_of_a_run_that_raises_is_kept(tmp_path):
    gba = probe(2)
    with pytest.raises(TimeoutError), gba.record_video(tmp_path / "run.gif"):
        gba.run_until(lambda _: False, max_frames=4)
    assert len(read_gif(tmp_path / "run.gif")) == 1


def test_an_empty_video_leaves_the_old_file(tmp_path):
    (tmp_path / "run.gif").write_bytes(b"old")
    with pytest.raises(NoFrameError, match="empty"):
        probe().record_video(tmp_path / "run.gif").close()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("name", "scale", "says"), [("a.avi", 1, r"\.gif or \.mp4"), ("a.gif", 0, "from 1 to 16")]
)
def test_bad_arguments_are_refused(name, scale, says, tmp_path):
    with pytest.raises(ValueError, match=says):
        probe().record_video(tmp_path / name, scale=scale)
