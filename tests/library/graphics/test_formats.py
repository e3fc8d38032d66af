"""screen()'s formats and sizes, by each set of kernels, against their definitions."""

import numpy as np
import pytest

from tests.library.graphics.scenes import KERNELS, Scene

SIZES = [(84, 84), (120, 80), (240, 1), (1, 160), (1, 1), (239, 159), (17, 33), (7, 5), (64, 160)]


def showing(colors, kernels):
    scene = Scene({"DISPCNT": 0x0403})
    scene.vram[: colors.size * 2] = colors.ravel().view(np.uint8)
    gba = scene.machine()
    gba.step()
    gba._shortcuts = KERNELS[kernels]
    return gba


def expected_screen(colors, format, width, height):
    levels = np.stack([colors.astype(int) >> shift & 31 for shift in (0, 5, 10)], -1)
    if format != "bgr555":
        levels = levels << 3 | levels >> 2
    if format == "gray":
        levels = (levels @ [77, 150, 29] + 128 >> 8)[..., None]
    # Each pixel is cut into equal parts, so that each new one covers a whole number of them.
    down = np.eye(160).repeat(height, 0).reshape(height, 160, 160).sum(1)
    across = np.eye(240).repeat(width, 0).reshape(width, 240, 240).sum(1)
    sums = np.stack([down @ levels[..., i] @ across.T for i in range(levels.shape[-1])], -1)
    means = (sums.astype(int) + 19200) // 38400
    if format == "rgba":
        return np.dstack([means, np.full((height, width), 255)])
    return {"rgb": means, "gray": means[..., 0]}.get(
        format, means @ [1, 32, 1024][: means.shape[-1]]
    )


@pytest.mark.parametrize("format", ["rgb", "rgba", "gray", "bgr555"])
@pytest.mark.parametrize("size", [(240, 160), *SIZES], ids=str)
def test_every_colour_converts_and_shrinks_to_the_mean_of_its_area(format, size):
    colors = np.random.default_rng(0).permutation(38400).astype(np.uint16).reshape(160, 240)
    expected = expected_screen(colors, format, *size)
    for kernels in KERNELS:
        np.testing.assert_array_equal(showing(colors, kernels).screen(format, size=size), expected)


@pytest.mark.parametrize("kernels", KERNELS)
def test_white_stays_white_at_every_width_and_nothing_is_written_past_the_end(kernels):
    gba = showing(np.full((160, 240), 0x7FFF, np.uint16), kernels)
    for width in range(1, 241, 1 if kernels != "plain" else 31):
        height = width * 2 // 3 or 1
        memory = np.zeros(width * height * 3 + 64, np.uint8)
        gba.screen(size=(width, height), out=memory[1:-63].reshape(height, width, 3))
        assert (memory[1:-63] == 255).all(), width
        assert np.count_nonzero(memory) == width * height * 3
