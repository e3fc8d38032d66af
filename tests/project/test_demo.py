"""The demo ROM does what docs/demo.md says, which the other pages and tests rely on."""

import hashlib
import random

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, Equals, Exec, Swi

SCENES = ["title", "game", "layers", "mapping", "windows", "blending", "mosaic", "rotation"]
SCENES += ["shared matrix", "double size"]

BACKDROP, SPRITE = 5, 4  # in Frame.top
VBLANK_INTR_WAIT = 5


def show(name, variant=0, **options):
    gba = GBA(DEMO_ROM, **options)
    gba.step(5, render=False)
    gba.mem.u8["scene"] = SCENES.index(name)
    gba.step(2, render=False)
    gba.mem.u8["variant"] = variant
    gba.step(30)
    return gba


def started(wait=10, **options):
    gba = GBA(DEMO_ROM, **options)
    gba.step(wait, render=False)
    gba.press("START")
    return gba


def finish(gba):
    gba.run_until(Equals("game_over", 1), render=False)
    gba.step(render=False)
    return gba.mem.u32["score"]


def towards(gba, target):
    gap = gba.mem.i16[target] - gba.mem.i16["player"]
    return "RIGHT" if gap > 0 else "LEFT" if gap < 0 else ""


def to_the_gem(gba):
    return towards(gba, "[next_obstacle]+2")


def to_the_car(gba):
    return towards(gba, "[next_obstacle]")


def drive(gba, policy, frames):
    """Return the number of frames survived."""
    for frame in range(frames):
        if gba.mem.u8["game_over"]:
            return frame
        gba.buttons = policy(gba)
        gba.step(render=False)
    return frames


def logged(gba):
    return [record.text for record in gba.log]


def area(frame, sprite):
    return np.count_nonzero(frame.sprite_ids == sprite)


def test_the_rom_is_the_one_that_stored_states_name():
    assert (
        hashlib.sha1(DEMO_ROM.read_bytes()).hexdigest()
        == "ca2e691081dd9abca445ca190420190936eb1528"
    )


def test_the_header_has_a_valid_checksum_and_no_logo():
    rom = DEMO_ROM.read_bytes()
    assert rom[0xBD] == -(sum(rom[0xA0:0xBD]) + 0x19) % 256
    assert not any(rom[0x04:0xA0])


@pytest.mark.parametrize("frames", [3, 60, 300, 600])
def test_left_alone_it_shows_the_title_over_the_road(frames):
    gba = GBA(DEMO_ROM)
    gba.step(frames - 1, render=False)
    frame = gba.capture()
    assert set(np.unique(frame.top)) == {0, 1, 2, SPRITE, BACKDROP}
    assert len(np.unique(frame.color)) > 200
    assert (gba.mem.u32["score"], gba.mem.u8["lives"]) == (0, 3)
    assert logged(gba) == ["boot: best score 0", "scene: title"]


@pytest.mark.parametrize(("key", "order"), [("R", SCENES[2:]), ("L", SCENES[:1:-1])])
def test_the_shoulder_buttons_go_round_the_scenes(key, order):
    gba = GBA(DEMO_ROM)
    gba.step(5)
    for _ in range(9):
        gba.press(key)
    assert logged(gba)[2:] == [f"scene: {name}" for name in [*order, "title"]]


@pytest.mark.parametrize("name", SCENES[1:])
def test_a_written_scene_shows_after_one_black_frame(name):
    gba = show("title")
    gba.mem.u8["scene"] = SCENES.index(name)
    gba.step()
    assert not gba.screen().any()
    gba.step()
    assert gba.screen().std() > 30
    assert f"scene: {name}" in logged(gba)


def test_select_and_an_unknown_scene_lead_to_the_title():
    gba = show("layers")
    with gba.lookahead():
        gba.press("SELECT")
        assert gba.mem.u8["scene"] == 0
    gba.mem.u8["scene"] = 200
    gba.step()
    assert gba.mem.u8["scene"] == 0


def test_a_goes_round_the_variants():
    gba, seen = show("layers"), []
    for _ in range(3):
        gba.press("A")
        seen.append(gba.mem.u8["variant"])
    assert seen == [1, 2, 0]


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_draws_within_vblank(name):
    gba = show(name)
    for _ in range(100):
        gba.run_until(Swi(VBLANK_INTR_WAIT), render=False)
        assert 160 <= gba.scanline < 227


def test_priorities_decide_between_meadow_and_mountains():
    for variant, winner in ((0, 1), (1, 2)):
        frame = show("layers", variant).capture()
        both = frame.layers["bg1"].mask & frame.layers["bg2"].mask
        assert set(frame.top[both]) - {0, SPRITE} == {winner}


def test_each_mapping_shows_only_the_picture_stored_its_way():
    def letters(variant):
        colors = show("mapping", variant).capture().layers["obj"].color
        return colors[56:88, 24:56], colors[56:88, 144:176]

    (whole_1d, broken_2d), (broken_1d, whole_2d) = letters(0), letters(1)
    assert np.array_equal(whole_1d, whole_2d)
    for broken in (broken_1d, broken_2d):
        assert np.array_equal(broken[:8], whole_1d[:8])  # the first row of tiles is the same
        assert not np.array_equal(broken[8:], whole_1d[8:])


def test_each_window_has_its_own_layers():
    frame = show("windows").capture()
    assert set(np.unique(frame.window)) == {0, 1, 2, 3}
    assert {1, 2} <= set(frame.top[frame.window == 0])
    assert frame.layers["bg2"].mask[frame.window == 1].any()
    assert 2 not in frame.top[frame.window == 1]
    assert frame.layers["bg1"].mask[frame.window == 2].any()
    assert 1 not in frame.top[frame.window == 2]


def test_light_and_jellyfish_are_mixed_with_what_is_behind():
    frame = show("blending").capture()
    jellyfish = np.isin(frame.sprite_ids, [0, 1, 2]) & (frame.top == SPRITE)
    for layer, where in (("bg1", frame.top == 1), ("obj", jellyfish)):
        assert np.mean(frame.color[where] != frame.layers[layer].color[where]) > 0.9


def test_the_fades_brighten_and_darken():
    alpha, brighter, darker = (show("blending", variant).screen().mean() for variant in range(3))
    assert darker + 20 < alpha < brighter - 20


def test_mosaic_makes_blocks_of_the_layers():
    def is_blocky(variant):
        gba = show("mosaic", variant)
        corals = gba.capture().layers["bg2"].color
        size = gba.io.MOSAIC % 16 + 1
        assert size > 1
        blocks = corals[::size, ::size].repeat(size, 0).repeat(size, 1)
        return np.array_equal(corals, blocks[:160, :240])

    assert is_blocky(0)
    assert not is_blocky(1)


def test_the_map_turns_about_the_middle_of_the_screen():
    gba, angles = show("rotation"), []
    for _ in range(2):
        line = gba.capture().lines[0]
        pa, pb, pc, pd, x, y = (int(line[f"BG2{n}"]) for n in ("PA", "PB", "PC", "PD", "X", "Y"))
        assert (pa, pb) == (pd, -pc)
        assert x + 120 * pa + 80 * pb == y + 120 * pc + 80 * pd == 128 * 256
        angles.append(np.arctan2(pb, pa))
        gba.step(20)
    assert angles[1] > angles[0]


def test_the_map_ends_without_wraparound():
    for variant in (0, 1):
        gba = show("rotation", variant)
        gba.step(100, render=False)  # farthest out
        assert gba.capture().layers["bg2"].mask.all() == (variant == 0)


def test_the_pinwheels_share_a_matrix_or_have_one_each():
    for variant in (0, 1):
        attributes = show("shared matrix", variant).mem.oam[:2]
        assert all(attributes[:, 0] & 0x100)  # affine
        assert list(attributes[:, 1] >> 9 & 31) == [0, variant]


def test_only_double_size_keeps_the_corners():
    frame = show("double size").capture()
    assert area(frame, 1) == pytest.approx(64 * 64, rel=0.02)
    assert area(frame, 0) < 0.9 * 64 * 64


def test_the_floor_has_a_scale_for_each_line():
    scales = show("game").capture().lines["BG2PA"][77:]
    assert scales == pytest.approx(256 * 44 / (np.arange(77, 160) - 76), abs=0.5)


def test_driving_scores_a_point_in_four_frames_and_more_with_the_boost():
    for buttons, points in (("", 10), ("A", 15)):
        gba = started()
        before, gba.buttons = gba.mem.u32["score"], buttons
        gba.step(40)
        assert gba.mem.u32["score"] - before == points


def test_only_steering_and_the_boost_count_during_a_game():
    gba = started()
    before = logged(gba)
    for key in ("START", "SELECT", "L", "R"):
        gba.press(key)
    assert logged(gba) == before


def test_three_crashes_end_the_game_and_start_begins_another():
    gba = started()
    assert drive(gba, to_the_car, 300) < 300
    score = gba.mem.u32["score"]
    assert logged(gba)[4:] == [
        *(f"crash: lives {lives}" for lives in (2, 1, 0)),
        f"game over: score {score}",
        f"saved: best score {score}",
    ]
    gba.step(60)
    assert gba.mem.u32["score"] == score
    gba.press("START")
    assert (gba.mem.u8["lives"], gba.mem.u8["game_over"], gba.mem.u32["score"]) == (3, 0, 0)


def test_a_new_best_score_is_saved_and_read_at_power_on():
    gba = started()
    score = finish(gba)
    save = gba.cart.export_save()
    assert save[:8] == b"GLOW" + score.to_bytes(4, "little")
    assert logged(started(save=save))[0] == f"boot: best score {score}"


def test_a_lower_score_leaves_the_save_alone():
    save = (b"GLOW" + (123456).to_bytes(4, "little")).ljust(32768, b"\xff")
    gba = started(save=save)
    assert 0 < finish(gba) < gba.mem.u32["best_score"] == 123456
    assert gba.cart.export_save() == save


def test_a_bot_that_reads_ram_far_outplays_random_buttons():
    rng = random.Random(0)
    games = [started(wait) for wait in range(10, 13)]
    survived = [drive(gba, lambda _: rng.choice(["", "LEFT", "RIGHT"]), 1000) for gba in games]
    assert np.mean(survived) < 600
    bot = started()
    assert drive(bot, to_the_gem, 1000) == 1000
    assert bot.mem.u32["score"] > 5 * max(gba.mem.u32["score"] for gba in games)


def test_the_lucky_number_depends_on_when_start_is_pressed():
    gba, numbers = show("title"), []
    for _ in range(150):
        with gba.lookahead():
            gba.buttons = "START"
            gba.step(render=False)
            numbers.append(gba.mem.u8["lucky_number"])
        gba.step(render=False)
    assert len(set(numbers)) > 60
    assert 77 in numbers


def test_its_functions_can_be_called():
    gba = show("title")
    assert [gba.call("gem_points", combo).value for combo in (0, 1, 6, 99)] == [20, 25, 50, 50]
    assert gba.call("clamp", 9, 2, 5).value == 5
    assert gba.call("add_score", 7).value == gba.mem.u32["score"] == 7
    state = (gba.mem.u32["random_state"] * 1664525 + 1013904223) % 2**32
    assert gba.call("random_next").value == state >> 16
    gba.call("lose_life")
    assert gba.mem.u8["lives"] == 2


def test_a_crash_goes_through_lose_life():
    gba = started()
    gba.run_until(Exec("lose_life"), render=False)
    assert gba.mem.u8["lives"] == 3
    gba.step(render=False)
    assert gba.mem.u8["lives"] == 2


def test_the_tune_opens_on_its_first_note_over_a_kick_drum():
    def pitch(mixer):
        gba = GBA(DEMO_ROM, audio=True)
        gba.step(3)
        gba.io.SOUNDCNT_L, gba.io.SOUNDCNT_H = mixer
        gba.read_audio()
        gba.step(15)
        samples = gba.read_audio()[:, 0].astype(float)
        strongest = np.abs(np.fft.rfft(samples - samples.mean())).argmax()
        return strongest * 32768 / len(samples)

    only_tone_2, only_fifo_a = (0x2277, 0x0002), (0x0000, 0x0300)
    assert pitch(only_tone_2) == pytest.approx(659.3, abs=5)  # E5
    assert 40 < pitch(only_fifo_a) < 120
