"""Origins, uninitialised memory and dirty RAM."""

import pickle

import pytest

from gbaemu import DEMO_ROM, GBA, AddressError, Exec, Fault, NotTrackedError, Origin
from tests.library.debugging.build import line_of, start

BUILDS = ["gcc -O0 -g", "gcc -O2 -g", "clang -O2 -g"]
VRAM = 0x06000000


@pytest.fixture(scope="module", params=BUILDS)
def gba(request):
    gba = start("origins.c", request.param)
    with gba.track_origins():
        gba.step(3)
        yield gba


def sources(gba, addr, size, table):
    """The offsets in `table` that some bytes came from."""
    start = gba.symbols[addr].address if isinstance(addr, str) else addr
    found = [gba.origin(start + i).address for i in range(size)]
    return [address and address - gba.symbols[table].address for address in found]


def test_a_byte_is_followed_through_a_buffer_and_dma(gba):
    assert sources(gba, VRAM + 32, 16, "art") == list(range(16))
    first, second = gba.origin(VRAM + 37).steps
    assert (first.source, first.address) == ("cpu", gba.symbols["buffer"].address + 5)
    assert gba.symbols.at(first.pc)[0].name.startswith("copy")
    assert (second.source, second.address, second.pc, second.frame) == ("dma3", VRAM + 37, None, 0)
    assert "(art+0x5)" in str(gba.origin(VRAM + 37))
    assert gba.origin(VRAM + 0x20000 + 37) == gba.origin(VRAM + 37)


def test_shifts_and_masks_keep_each_byte_apart(gba):
    assert sources(gba, "swapped", 4, "art") == [3, 2, 1, 0]
    assert sources(gba, "misaligned", 4, "art") == [1, 2, 3, 0]
    assert sources(gba, "nibbles", 4, "art") == [1, None, None, None]
    assert gba.origin("nibbles").bits == 0x0F


def test_video_memory_doubles_or_ignores_a_byte(gba):
    assert sources(gba, VRAM + 0x400, 2, "art") == [3, 3]
    assert gba.origin(0x07000001) is None


@pytest.mark.parametrize(
    ("addr", "table", "packing", "offsets"),
    [
        (VRAM + 0x100, "lz77", "lz77", [5, 6, 7, 8] * 4),
        ("unpacked", "lz77", "lz77", [5, 6, 7, 8] * 4),
        (VRAM + 0x200, "runs", "rle", [5] * 8),
        (VRAM + 0x300, "huffman", "huffman", [6] * 4),
        ("summed+1", "differences", "diff8", None),
    ],
)
def test_what_the_bios_unpacks_has_its_stream(gba, addr, table, packing, offsets):
    origin = gba.origin(addr)
    assert origin.stream == Origin.Stream(start=gba.symbols[table].address, format=packing)
    assert origin.steps[-1].source == "bios"
    assert origin.steps[-1].caller >= 0x08000000
    if offsets:
        assert sources(gba, addr, len(offsets), table) == offsets
    else:
        assert origin.kind == "computed"


def test_a_computed_byte_names_its_instruction_and_a_read_one_its_device(gba):
    origin = gba.origin("sum")
    assert (origin.kind, origin.address) == ("computed", None)
    assert f"origins.c:{line_of('origins.c', 'sum')}" in str(origin).splitlines()[0]
    assert (gba.origin("keys").kind, gba.origin("keys").device) == ("device", 0x04000130)


def test_explain_has_the_origins_also_after_a_pickle(gba):
    frame = gba.capture()
    for each in frame, pickle.loads(pickle.dumps(frame)), frame.recompose(hide=["obj"]):
        report = each.explain(0, 0)
        sample = report.layers["bg0"]
        found = [o.address for o in (sample.origin, sample.entry_origin, sample.palette_origin)]
        assert found == [gba.symbols[name].address for name in ("art", "entry", "colours")]
        assert f"bg0's tile: from the ROM at 0x{found[0]:08X}" in str(report)
    assert "origin" not in str(gba.copy().capture().explain(0, 0))


def test_paths_stay_short_and_survive_collection():
    gba = start("origins.c", "gcc -O2 -g")
    with gba.track_origins():
        gba.step(2)
        before = gba.origin(VRAM + 37)
        gba.step(150)  # makes more hops than there is room for
        assert gba.origin(VRAM + 37) == before
        assert sources(gba, "churn", 4096, "art") == [0] * 4096
        assert sources(gba, "there", 4, "art") == [0, 1, 2, 3]
        assert len(gba.origin("there").steps) <= 3


def test_what_is_unknown_is_none():
    gba = start("origins.c")
    gba.step(2)
    state = gba.save_state()
    with gba.track_origins():
        gba.step(2)
        assert gba.origin(VRAM + 32) is None  # it was there before
        assert gba.origin("there") is None  # a copy of such a byte
        gba.reset()
        gba.step(2)
        assert all(gba.origin(VRAM + 32 + i) for i in range(3))
        gba.mem.u8[VRAM + 32] = gba.mem.u8[VRAM + 32]
        gba.mem.vram[33] ^= 1
        assert [bool(gba.origin(VRAM + 32 + i)) for i in range(3)] == [False, False, True]
        gba.load_state(state)
        assert gba.origin(VRAM + 34) is None


def test_a_lookahead_leaves_origins_and_unwritten_memory_as_they_were():
    gba = start("origins.c", bug=1)
    with gba.track_origins(), gba.watch(Fault("uninitialised")) as watch:
        gba.run_until(Exec("use_parts"))
        before = gba.origin(VRAM + 37)
        with gba.lookahead():
            gba.mem.u8[VRAM + 37] = 0
            with gba.lookahead():
                gba.reset()
            assert gba.origin(VRAM + 37) is None
            assert gba.origin(VRAM + 38)
        assert gba.origin(VRAM + 37) == before
        gba.step(2)
        assert watch.count == 1


def test_trackers_nest_and_mistakes_are_named():
    gba = start("origins.c")
    with gba.track_origins():
        with gba.track_origins():
            gba.step(2)
        assert gba.origin("buffer")
        with pytest.raises(AddressError, match="only RAM and video memory"):
            gba.origin("art")
    with pytest.raises(NotTrackedError, match="track_origins"):
        gba.origin("buffer")


def test_the_demo_plays_the_same_and_its_sprites_are_of_the_rom():
    plain, tracked = GBA(DEMO_ROM), GBA(DEMO_ROM)
    with tracked.track_origins(), tracked.watch(Fault("uninitialised")) as faults:
        for gba in plain, tracked:
            gba.step(20)
            gba.press("START", release=20)
        assert plain.save_state().digest == tracked.save_state().digest
        sample = tracked.capture().explain(120, 130).layers["obj"]
    assert not faults.count
    assert tracked.mem.u8[sample.origin.address] == tracked.mem.u8[sample.address]
    assert all(sample.attribute_origins)


@pytest.mark.parametrize("how", BUILDS)
@pytest.mark.parametrize("ram", ["zero", "random"])
def test_the_sound_games_use_nothing_uninitialised(how, ram):
    for source in ["game.c", "game.cpp"][: 1 if "clang" in how else 2]:
        gba = start(source, how, ram=ram)
        with gba.watch(Fault("uninitialised")) as watch:
            gba.step(20)
        assert gba.vars.frame > 10
        assert [event.report() for event in watch.events] == []


def reports(how, bug):
    gba = start("origins.c", how, bug)
    with gba.watch(Fault("uninitialised")) as watch, gba.watch(Fault()) as usual:
        gba.step(3)
    assert all(event.kind != "uninitialised" for event in usual.events)
    return [str(event) for event in watch.events]


@pytest.mark.parametrize("how", BUILDS[:2])
def test_only_unwritten_bits_that_decide_something_are_reported(how):
    assert reports(how, 0) == []
    (bit,) = reports(how, 1)
    assert "a branch depends on 0x02000000 (fresh), which was never written" in bit
    assert f"origins.c:{line_of('origins.c', 'bit')}" in bit
    (dma,) = reports(how, 2)
    assert "(BG0HOFS) depends on 0x02000008 (fresh+0x8)" in dma


def test_random_ram_follows_its_seed_through_resets_copies_and_states():
    gba = GBA(DEMO_ROM, ram="random", seed=7)
    dirt = bytes(gba.mem.ewram)
    assert len(set(dirt)) == 256
    assert dirt == bytes(GBA(DEMO_ROM, ram="random", seed=7).mem.ewram)
    assert dirt != bytes(GBA(DEMO_ROM, ram="random").mem.ewram)
    assert gba.mem.iwram[:0x7E00].any()
    assert not gba.mem.iwram[0x7E00:].any()
    gba.step(5)
    loaded = GBA(DEMO_ROM)
    loaded.load_state(bytes(gba.save_state()))
    for each in gba.copy(), pickle.loads(pickle.dumps(gba)), loaded:
        each.reset()
        assert bytes(each.mem.ewram) == dirt
    for options in {"ram": "dirty"}, {"seed": 1}, {"ram": "random", "seed": -1}:
        with pytest.raises(ValueError, match=r"ram|seed"):
            GBA(DEMO_ROM, **options)
