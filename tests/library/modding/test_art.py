"""Taking out levels, sprites and tiles. The art is random, and the tests draw it themselves."""

import numpy as np
import pytest
from PIL import Image

from gbaemu import GBA, Batch, Scanline
from tests.library.graphics.scenes import IDLE_ROM, Scene, random_scene

BG0, BG2, SPRITES, MAPPING_1D = 0x100, 0x400, 0x1000, 0x40
MAP = 0xF800
COLORS = np.random.default_rng(0).permutation(0x8000)[:512].astype(np.uint16)


def art(seed, height, width, bpp=4):
    return np.random.default_rng(seed).integers(1, 1 << bpp, (height, width), np.uint8)


def packed(image, bpp=4):
    """Return an image's tiles, row by row, as VRAM holds them."""
    values = image.reshape(len(image) // 8, 8, -1, 8).swapaxes(1, 2).ravel()
    return values if bpp == 8 else values[::2] | values[1::2] << 4


def put(memory, offset, data):
    memory[offset : offset + len(data)] = data


def contains(sheet, image):
    places = np.argwhere(sheet == image[0, 0])
    return any(
        np.array_equal(sheet[y:, x:][: len(image), : image.shape[1]], image) for y, x in places
    )


class Level:
    """A game that streams a level of 640x320 pixels through a map of 256x256."""

    def __init__(self):
        self.tiles = art(1, 8 * 64, 8)
        scene = Scene({"DISPCNT": BG0, "BG0CNT": MAP >> 3}, palette=COLORS.copy())
        put(scene.vram, 0, packed(self.tiles))
        self.gba = scene.machine()
        self.enter(0)

    def enter(self, seed):
        self.cells = np.random.default_rng(seed).integers(64, size=(41, 81))
        self.whole = self.tiles.reshape(-1, 8, 8)[self.cells].swapaxes(1, 2).reshape(328, 648)

    def look(self, x, y, *, redraws=False):
        rows, columns = np.ogrid[y // 8 : y // 8 + 21, x // 8 : x // 8 + 31]
        entries = self.gba.mem.view(0x06000000 + MAP, "u16", (32, 32))
        if redraws:
            entries[:21, :31], x, y = self.cells[rows, columns], x % 8, y % 8
        else:
            entries[rows % 32, columns % 32] = self.cells[rows, columns]
        self.gba.io.BG0HOFS, self.gba.io.BG0VOFS = x, y
        self.gba.step(render=False)


@pytest.mark.parametrize("redraws", [False, True])
def test_a_level_is_stitched_in_every_direction(redraws):
    level = Level()
    path = [(x, 80) for x in range(200, -1, -20)] + [(0, y) for y in range(80, -1, -10)]
    path += [(x, 0) for x in range(0, 401, 25)] + [(400, y) for y in range(0, 161, 5)]
    seen = np.zeros((320, 640), np.uint8)
    with level.gba.record_map("bg0") as recorder:
        for x, y in path:
            level.look(x, y, redraws=redraws)
            seen[y : y + 160, x : x + 240] = level.whole[y : y + 160, x : x + 240]
    level.look(100, 160)
    (piece,) = recorder.pieces
    assert np.array_equal(piece.indices, seen)


def test_a_cut_starts_a_piece_and_a_fade_does_not(tmp_path):
    level, expected = Level(), []
    with level.gba.record_map("bg0") as recorder:
        for seed in (2, 3):
            level.enter(seed)
            for palette in (0, COLORS >> 1 & 0x3DEF, COLORS, COLORS | 0x4210, 0x7FFF):
                level.gba.mem.palette[:] = palette
                level.look(0, 0)
            expected.append(level.whole[:160, :240])
    paths = recorder.save(tmp_path / "level.png")
    assert [path.name for path in paths] == ["level.png", "level-2.png"]
    for path, piece, indices in zip(paths, recorder.pieces, expected, strict=True):
        assert np.array_equal(piece.palette, COLORS[:256])
        with Image.open(path) as image:
            assert np.array_equal(image, indices)


def test_a_status_bar_with_its_own_scroll_is_left_out():
    level = Level()
    level.gba.watch(Scanline(140), lambda _: setattr(level.gba.io, "BG0HOFS", 77))
    with level.gba.record_map("bg0") as recorder:
        for x in range(0, 41, 10):
            level.look(x, 0)
    (piece,) = recorder.pieces
    assert np.array_equal(piece.indices[:140], level.whole[:140, :280])
    assert not piece.indices[141:].any()


def test_stale_tiles_under_a_status_bar_give_way():
    level = Level()
    gba = level.gba
    gba.mem.vram[0x4020:0x4040] = 0x11
    gba.mem.view(0x0600F000, "u16", (32, 32))[18:20] = 1
    gba.io.DISPCNT, gba.io.BG1CNT, gba.io.BG0CNT = BG0 | 0x200, 30 << 8 | 4, MAP >> 3 | 1
    gba.step(2)
    cells = level.cells
    with gba.record_map("bg0") as recorder:
        for y in range(0, 65, 8):
            level.cells = cells.copy()
            level.cells[y // 8 + 18 :] = 0
            level.look(0, y)
    (piece,) = recorder.pieces
    assert np.array_equal(piece.indices[:208], level.whole[:208, :240])


def test_a_member_of_a_batch_is_recorded_in_every_frame():
    batch = Batch(sprite_scene(art(0, 16, 32)).machine(), 2)
    batch[1].on_frame(lambda gba: gba.mem.write(0x060103C0, [gba.frame_count]))
    with batch[1].record_sprites() as recorder:
        batch.step("", frames=5)
    assert len(recorder.pictures) == 5


def test_recording_disturbs_neither_captures_nor_the_machine():
    level, plain = Level(), Level()
    with level.gba.record_map("bg0") as recorder:
        for each in (level, plain):
            each.look(0, 0)
            with each.gba.lookahead():
                each.look(8, 8)
            each.gba.io.BG0HOFS = 3
            assert np.array_equal(each.gba.capture().layers["bg0"].index, each.whole[:160, 3:243])
    assert [piece.indices.shape for piece in recorder.pieces] == [(160, 243)]
    assert level.gba.save_state().digest == plain.gba.save_state().digest


def test_a_bitmap_that_is_drawn_anew_is_stitched():
    gba = Scene({"DISPCNT": 3 | BG2}).machine()
    whole = np.random.default_rng(4).integers(0x8000, size=(160, 270), dtype=np.uint16)
    with gba.record_map("bg2") as recorder:
        for x in range(0, 31, 3):
            gba.mem.write(0x06000000, whole[:, x : x + 240])
            gba.step()
    (piece,) = recorder.pieces
    assert np.array_equal(piece.palette[piece.indices], whole)


def test_nothing_to_save_is_an_error(tmp_path):
    gba = GBA(IDLE_ROM)
    for recorder in (gba.record_map("bg1"), gba.record_sprites()):
        gba.step(2)
        with pytest.raises(ValueError, match="to save"):
            recorder.save(tmp_path / "a.png")


def sprite_scene(image, bpp=4):
    """Sprite 0 is 32x16, and starts at tile 30, where a row of the sheet cannot hold it."""
    scene = Scene({"DISPCNT": SPRITES | MAPPING_1D}, palette=COLORS.copy())
    put(scene.vram, 0x10000 + 30 * 32, packed(image, bpp))
    scene.oam[0, :3] = 0x4000 | (bpp == 8) << 13, 0x8000, 30 | 2 << 12
    return scene


def test_each_pose_is_gathered_once_and_whole(tmp_path):
    poses = [art(seed, 16, 32) for seed in range(3)]
    gba = sprite_scene(poses[0]).machine()
    with gba.record_sprites() as recorder:
        for n in range(9):
            gba.mem.write(0x06010000 + 30 * 32, packed(poses[n % 3]))
            gba.mem.oam[0, 1] = 0x8000 | n % 2 << 12 | 220 + n  # flipped, and half off the screen
            gba.mem.palette[:] = COLORS if n >= 6 else 0
            gba.step()
    assert [picture.indices.tolist() for picture in recorder.pictures] == [
        p.tolist() for p in poses
    ]
    sheet = recorder.sheet()
    assert all(contains(sheet.palette[sheet.indices], COLORS[288:][pose]) for pose in poses)
    recorder.save(tmp_path / "sheet.png")
    with Image.open(tmp_path / "sheet.png") as image:
        assert image.mode == "P"
        assert np.array_equal(image.convert("RGBA"), sheet.rgba)


def test_the_parts_of_a_figure_are_joined():
    figure = art(5, 16, 64)
    scene = sprite_scene(figure[:, :32])
    put(scene.vram, 0x10000 + 100 * 32, packed(figure[:, 32:]))
    scene.oam[1, :3] = 0x4000, 0x8000 | 32, 100 | 2 << 12
    gba = scene.machine()
    with gba.record_sprites(join=True) as recorder:
        gba.step()
        gba.mem.oam[:2, 1] = 0x9000 | 32, 0x9000
        gba.step(2)
    assert [picture.indices.tolist() for picture in recorder.pictures] == [figure.tolist()]


@pytest.mark.parametrize("bpp", [4, 8])
def test_sprites_are_whole_among_the_tiles_and_keep_their_palette(bpp, tmp_path):
    image, unused = art(6, 16, 32, bpp), art(7, 16, 32, bpp)
    scene = sprite_scene(image, bpp)
    put(scene.vram, 0x10000 + 30 * 32 + 64 * bpp, packed(unused, bpp))
    frame, colors = scene.capture(), COLORS[288:304] if bpp == 4 else COLORS[256:]
    for sheet in (frame.indexed.tiles(), frame.indexed.tiles("obj")):
        assert contains(sheet.palette[sheet.indices], colors[image])
        assert contains(sheet.palette[sheet.indices], colors[unused])
    frame.indexed.sprite(0).save(tmp_path / "a.png", scale=2)
    with Image.open(tmp_path / "a.png") as saved:
        assert np.array_equal(np.asarray(saved)[::2, ::2], image)
        levels = np.reshape(saved.getpalette(), (-1, 3)) >> 3
    assert np.array_equal(levels @ [1, 32, 1024], colors)


def test_a_sprite_of_8_bits_in_2d_mapping_is_whole():
    image = art(8, 16, 32, 8)
    scene = sprite_scene(image, 8).changed(DISPCNT=SPRITES)
    scene.oam[0, 2] = 68
    for row in range(2):
        put(scene.vram, 0x10000 + (68 + 32 * row) * 32, packed(image[8 * row :][:8], 8))
    assert np.array_equal(scene.capture().indexed.tiles("obj").indices[16:32, 32:64], image)


def test_each_background_has_its_own_depth_among_all_tiles():
    deep, shallow = art(9, 8, 256, 8), art(10, 8, 8)
    registers = {"DISPCNT": 0x300, "BG0CNT": MAP >> 3 | 0x80, "BG1CNT": 30 << 8 | 4}
    scene = Scene(registers, palette=COLORS.copy())
    put(scene.vram, 0, packed(deep, 8))
    put(scene.vram, 0x4000, packed(shallow))
    sheet = scene.capture().indexed.tiles().indices
    assert np.array_equal(sheet[:8], deep)
    assert np.array_equal(sheet[128:136, :8], shallow)


@pytest.mark.parametrize("mode", [3, 4])
def test_a_bitmap_is_a_picture_among_all_tiles(mode):
    scene = Scene({"DISPCNT": mode | BG2}, palette=COLORS.copy())
    put(scene.vram, 0, art(11, 160, 480, 8).ravel())
    frame = scene.capture()
    assert np.array_equal(frame.tiles()[:160, :240, :3], frame.rgb)


@pytest.mark.parametrize("bpp", [4, 8])
def test_tiles_at_any_address(bpp):
    image = art(12, 16, 24, bpp)
    gba = GBA(IDLE_ROM)
    gba.mem.write(0x02000001, packed(image, bpp))
    gba.mem.write(0x03000000, COLORS)
    picture = gba.mem.tiles(0x02000001, 6, bpp=bpp, palette=0x03000000, columns=3)
    assert np.array_equal(picture.indices, image)
    assert np.array_equal(picture.palette, COLORS[: 1 << bpp])
    gray = gba.mem.tiles(0x02000001, bpp=bpp)
    assert (gray.indices.shape, gray.palette[-1]) == ((128, 128), 0x7FFF)


@pytest.mark.parametrize("seed", range(12))
def test_any_scene_can_be_taken_out(seed):
    gba = random_scene(seed).machine()
    with gba.record_map("bg2"), gba.record_sprites(join=True) as sprites:
        frame = gba.capture()
    assert frame.tiles().shape[1:] == frame.tiles("obj").shape[1:] == (256, 4)
    assert sprites.pictures or not frame.layers["obj"].mask.any()
