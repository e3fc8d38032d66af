"""When each trigger fires, and what its event says."""

import pickle
import struct

import pytest

from gbaemu import (
    GBA,
    AddressError,
    Crash,
    Equals,
    Exec,
    Irq,
    Read,
    SaveWritten,
    Scanline,
    Swi,
    SymbolError,
    WaitTimeout,
    Write,
)
from gbaemu._scripting import Cycle
from tests.roms import rom_path


def address(gba, name):
    return gba.symbols[name].address


def enter(gba, function, *arguments):
    """Make the next instruction the function's first, so that run_until can stop inside it."""
    gba.run_until(Exec("idle"))
    for number, argument in enumerate(arguments):
        value = address(gba, argument) if isinstance(argument, str) else argument
        setattr(gba.cpu, f"r{number}", value)
    gba.cpu.lr = address(gba, "idle")
    gba.cpu.thumb = gba.symbols[function].thumb
    gba.cpu.pc = address(gba, function)


def events_of(gba, trigger, *call):
    with gba.watch(trigger) as watch:
        gba.call(*call)
    return watch.events


def changes(events):
    return [(event.addr, event.old, event.new) for event in events]


# ---- Read and Write ----


def test_write_stops_after_the_instruction_and_tells_who_wrote_what(bare):
    bare.mem.u16["hp"] = 100
    enter(bare, "store16", "hp", 75)
    hit = bare.run_until(Write("hp"))
    assert (hit.trigger, hit.source, hit.pc) == (Write("hp"), "cpu", address(bare, "store16"))
    assert (hit.addr, hit.size, hit.old, hit.new) == (address(bare, "hp"), 2, 100, 75)
    assert (bare.mem.u16["hp"], bare.cpu.pc) == (75, hit.pc + 4)
    assert hit.frame == bare.frame_count
    assert 0 <= bare.cycles - hit.cycle < 20
    assert "cpu wrote 75 over 100" in str(hit)
    assert "(store16)" in str(hit)


def test_a_write_of_the_same_value_fires_unless_only_changes_are_asked_for(bare):
    every, changed = bare.watch(Write("hp")), bare.watch(Write("hp", changed=True))
    for value in (0, 0x9_0000, 7, 7):
        bare.call("store32", "hp", value)
    assert (every.count, [event.new for event in changed.events]) == (4, [7])
    assert repr(changed.trigger) == "Write('hp', changed=True)"


def test_a_neighbour_in_the_same_word_does_not_fire(bare):
    assert events_of(bare, Write("hp"), "store16", "mp", 1) == []
    assert events_of(bare, Read("mp"), "load16", "hp") == []


def test_a_wider_store_reports_the_watched_bytes_alone(bare):
    bare.mem.u16["mp"] = 9
    events = events_of(bare, Write("mp"), "store32", "hp", 0x1234_5678)
    assert changes(events) == [(address(bare, "mp"), 9, 0x1234)]


def test_without_a_size_the_whole_access_is_reported(bare):
    events = events_of(bare, Write(0x02000002), "store32", 0x02000000, 0x1234_5678)
    assert changes(events) == [(0x02000000, 0, 0x1234_5678)]


@pytest.mark.parametrize(
    ("place", "mirror"),
    [
        (0x02000010, 0x02FC0010),
        (0x03001000, 0x03FF9000),
        (0x05000010, 0x05000410),
        (0x06010010, 0x06018010),
        (0x07000010, 0x07FFFC10),
        (0x0E000010, 0x0F008010),
    ],
    ids=hex,
)
def test_watches_see_through_mirrors(bare, place, mirror):
    for value, (watched, accessed) in enumerate([(place, mirror), (mirror, place)], 1):
        old = bare.mem.u8[place]
        written = events_of(bare, Write(watched, 1), "store16", accessed, value)
        assert changes(written) == [(place, old, value)]
        read = events_of(bare, Read(watched, 1), "load16", accessed)
        assert changes(read) == [(place, value, value)]


def test_the_rom_is_watched_in_all_three_wait_states_but_fetches_are_no_reads(bare):
    third = address(bare, "primes") + 8
    for offset in (0, 0x02000000, 0x04000000):
        assert changes(events_of(bare, Read("primes"), "load32", third + offset)) == [(third, 5, 5)]
    assert events_of(bare, Read("load32"), "load32", third) == []


def test_a_byte_stored_in_video_memory_is_reported_as_the_hardware_treats_it(bare):
    doubled = events_of(bare, Write(0x05000001, 1), "store8", 0x05000000, 0x7F)
    assert changes(doubled) == [(0x05000001, 0, 0x7F)]
    ignored = events_of(bare, Write(0x07000000, 1), "store8", 0x07000000, 0x7F)
    assert changes(ignored) == [(0x07000000, 0, 0x7F)]


def test_a_write_only_register_is_watched_by_name(bare):
    bare.io.BG0HOFS = 3
    assert changes(events_of(bare, Write("BG0HOFS"), "store32", 0x04000010, 0x0009_0008)) == [
        (0x04000010, 3, 8)
    ]


def test_a_block_store_gives_an_event_a_word_and_run_until_returns_the_first(bare):
    with bare.watch(Write("buffer")) as watch:
        enter(bare, "store_three", "buffer", 4, 5, 6)
        assert bare.run_until(Write("buffer")).new == 4
    assert [event.new for event in watch.events] == [4, 5, 6]


def test_a_run_stops_between_two_units_of_a_dma(bare):
    enter(bare, "dma_words", "primes", "buffer", 4)
    hit = bare.run_until(Write("buffer+4"))
    assert (hit.source, hit.new) == ("dma3", 3)
    assert bare.mem.view("buffer", "<u4", 4).tolist() == [2, 3, 0, 0]
    assert bare.run_until(Read("primes+12")).source == "dma3"
    assert bare.mem.view("buffer", "<u4", 4).tolist() == [2, 3, 5, 7]


@pytest.mark.parametrize("word", [0, 1, 100, 198, 199])
def test_one_word_of_a_long_dma_is_seen(bare, word):
    source, destination = 0x02000000 + 4 * word, 0x06000000 + 4 * word
    bare.mem.u32[source] = 7
    for trigger in (Equals(destination, 7, "u4"), Write(destination + 3), Read(source + 3)):
        events = events_of(bare, trigger, "dma_words", 0x02040000, 0x06020000, 200)
        assert [event.new for event in events] == [7]


def test_a_write_by_the_bios_names_its_caller(bare):
    (hit,) = events_of(bare, Write("buffer+4"), "bios_copy", "primes", "buffer", 8)
    assert (hit.source, hit.new, hit.caller) == ("bios", 3, address(bare, "bios_copy"))
    assert hit.pc < 0x4000


def test_every_turn_of_a_busy_wait_is_seen(bare):
    bare.mem.u16["hp"] = 1
    enter(bare, "spin")
    bare.step()
    with bare.watch(Read("hp")) as reads, bare.watch(Exec("spin+2")) as turns:
        bare.step()
    assert abs(reads.count - turns.count) <= 1
    turn = reads.events[1].cycle - reads.events[0].cycle
    assert abs(reads.count - 280896 / turn) < 2


def test_a_trigger_follows_a_pointer_that_the_host_moves(bare):
    bare.mem.u32["pointer"] = 0x02000100
    watch = bare.watch(Write("[pointer]+4"))
    bare.mem.u32["pointer"] = 0x02000200
    bare.call("store8", 0x02000204, 1)
    bare.call("store8", 0x02000104, 2)
    assert [event.new for event in watch.events] == [1]


def test_the_hosts_accesses_fire_nothing(bare):
    watches = [bare.watch(t) for t in (Write("hp"), Read("hp"), Equals("hp", 1), Write("BLDY"))]
    bare.mem.u16["hp"] += 1
    bare.io.BLDY = 1
    bare.step()
    assert [watch.count for watch in watches] == [0] * 4


# ---- Exec ----


@pytest.mark.parametrize("function", ["count", "count_in_ram"])
def test_exec_stops_before_the_instruction_and_not_again_on_resuming(bare, function):
    bare.call(function, 100)  # so that the loop has been decoded
    bare.mem.u32["counter"] = 0
    enter(bare, function, 3)
    for turn in range(3):
        hit = bare.run_until(Exec(f"{function}_store"))
        assert bare.cpu.pc == hit.pc == hit.addr == address(bare, f"{function}_store")
        assert (bare.mem.u32["counter"], hit.old, hit.new) == (turn, None, None)
    with pytest.raises(WaitTimeout):
        bare.run_until(Exec(f"{function}_store"), max_frames=1)


def test_a_state_saved_at_a_breakpoint_resumes_past_it(game):
    first = game.run_until(Exec("tick"))
    with game.lookahead():
        game.step(3)
    assert game.copy().run_until(Exec("tick")).frame == first.frame + 1
    assert game.run_until(Exec("tick")).frame == first.frame + 1


def test_exec_fires_on_the_first_instruction_after_power_on():
    assert GBA(rom_path("scripting/game")).run_until(Exec("start")).cycle == 0


def test_exec_ignores_the_thumb_bit_and_sees_through_mirrors(bare):
    in_ram, in_rom = address(bare, "count_in_ram"), address(bare, "count")
    assert len(events_of(bare, Exec(in_ram + 0x8001), "count_in_ram", 2)) == 1
    assert len(events_of(bare, Exec("count_store"), in_rom + 0x02000001, 2)) == 2


def test_a_watch_does_not_show_in_a_copy_that_shares_the_rom(game):
    watch = game.watch(Exec("tick"))
    twin = game.copy()
    twin.step(3)
    assert watch.count == 0
    game.step(3)
    assert watch.count == 3


# ---- Equals ----


def test_equals_stops_at_the_write_that_makes_it_true(bare):
    enter(bare, "count", 1000)
    hit = bare.run_until(Equals("counter", 300))
    assert (hit.old, hit.new, bare.mem.u32["counter"]) == (299, 300, 300)
    assert hit.pc == address(bare, "count_store")


def test_run_until_returns_at_once_if_equals_holds(game):
    before = game.cycles
    assert game.run_until(Equals("frames", game.mem.u32["frames"])).cycle == before == game.cycles


def test_a_watch_on_equals_fires_on_becoming_true(bare):
    watch = bare.watch(Equals("hp", 0))
    for value in (0, 5, 0, 0, 256):
        bare.call("store16", "hp", value)
    bare.call("store8", "hp+1", 0)
    assert [(event.old, event.new) for event in watch.events] == [(5, 0), (256, 0)]


def test_equals_takes_a_negative_value_as_signed(game):
    hit = game.run_until(Equals("altitude", -5))
    assert (hit.old, hit.new, game.mem.i16["altitude"]) == (-4, -5, -5)


def test_equals_notices_what_a_callback_wrote(game):
    game.watch(Exec("tick"), lambda event: game.mem.write("text", b"x"))
    assert game.run_until(Equals("text", ord("x"), "u1"), max_frames=2)


def test_equals_follows_a_register_that_changes_by_itself(game):
    game.run_until(Equals("VCOUNT", 42))
    assert game.scanline == 42


# ---- BIOS calls, interrupts and time ----


def test_swi_gives_the_number_in_both_instruction_sets(bare):
    (thumb,) = events_of(bare, Swi(), "bios_copy", "primes", "buffer", 2)
    (arm,) = events_of(bare, Swi(6), "bios_divide", 7, 2)
    assert [(thumb.new, thumb.pc), (arm.new, arm.pc)] == [
        (0x0B, address(bare, "bios_copy")),
        (0x06, address(bare, "bios_divide")),
    ]
    assert events_of(bare, Swi(5), "bios_divide", 7, 2) == []


def test_swi_stops_with_the_arguments_in_place(bare):
    enter(bare, "bios_divide", 7, 2)
    bare.run_until(Swi(6))
    assert (bare.cpu.r0, bare.cpu.r1, bare.cpu.pc) == (7, 2, 8)


def test_irq_stops_at_the_vector_and_can_pick_a_source(game):
    timer = game.watch(Irq("timer0"))
    before = game.mem.u32["interrupts"]
    hit = game.run_until(Irq("VBlank"))
    assert (hit.new, game.cpu.pc, game.scanline) == (1, 0x18, 160)
    assert (game.mem.u32["interrupts"], timer.count) == (before, 0)


@pytest.mark.parametrize("line", [0, 80, 159, 160, 161, 227])
def test_scanline_fires_once_a_frame_even_while_the_cpu_sleeps(game, line):
    first = game.run_until(Scanline(line))
    assert game.scanline == first.new == line
    assert game.run_until(Scanline(line)).cycle == first.cycle + 280896


def test_all_scanlines_fire_in_order(game):
    lines = []
    for line in range(228):
        game.watch(Scanline(line), lambda event: lines.append(event.new))
    game.step()
    assert lines == [*range(161, 228), *range(161)]


def test_cycle_stops_at_that_time_or_at_once(game):
    target = game.cycles + 100_000
    assert game.run_until(Cycle(target)).cycle == game.cycles == target
    assert game.run_until(Cycle(0)).cycle == target


def test_save_written_fires_once_after_the_writes_have_settled(game):
    writes, saves = game.watch(Write(0x0E000000, 4)), game.watch(SaveWritten())
    game.call("save_slowly", 4, 5)
    twin = game.copy()
    game.step(60)
    assert (writes.count, saves.count) == (4, 1)
    assert saves.events[0].cycle == writes.events[-1].cycle + 15 * 280896
    assert twin.run_until(SaveWritten()).cycle == saves.events[0].cycle


# ---- Crash ----


def test_an_undefined_instruction_is_a_crash(bare):
    enter(bare, "undefined")
    hit = bare.run_until(Crash())
    assert hit.pc == address(bare, "undefined")
    assert "undefined instruction 0xE7F000F0" in str(hit)


@pytest.mark.parametrize("target", [0x00004000, 0x01000000, 0x10000000, 0xFFFF0000], ids=hex)
def test_running_unmapped_memory_is_one_crash(bare, target):
    watch = bare.watch(Crash())
    enter(bare, "jump", target)
    assert bare.run_until(Crash()).pc == target
    bare.step_instruction(3)
    assert sum("unmapped" in str(event) for event in watch.events) == 1


@pytest.mark.parametrize("cleared_later", [False, True])
def test_running_on_into_blank_ram_is_a_crash_at_its_first_word(bare, cleared_later):
    start, mov, stay = 0x02010000, 0xE1A00000, 0xEAFFFFFE
    bare.mem.write(start, struct.pack("<4I", mov, mov, mov, 0) + bytes(64))
    bare.cpu.thumb = False
    if cleared_later:
        bare.mem.u32[start + 32] = stay
        bare.cpu.pc = start
        bare.step()
        bare.mem.u32[start + 32] = 0
    bare.cpu.pc = start
    assert bare.run_until(Crash()).pc == start + 12


# ---- Triggers and events as values ----


def test_triggers_and_events_compare_print_and_pickle(game):
    triggers = [Write(0x03000000, 2), Equals("hp", -1, "int16"), Swi(), Swi(0), Crash()]
    assert list(map(repr, triggers)) == [
        "Write(0x03000000, 2)",
        "Equals('hp', -1, 'i16')",
        "Swi()",
        "Swi(0)",
        "Crash()",
    ]
    assert pickle.loads(pickle.dumps(triggers)) == triggers
    assert len({Read("hp"), Write("hp"), Write("hp"), Crash(), SaveWritten()}) == 4
    hit = game.run_until(Write("frames"))
    assert pickle.loads(pickle.dumps(hit)) == hit != game.run_until(Write("frames"))


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Exec(1.5), TypeError, "int or a name"),
        (lambda: Exec(-1), AddressError, "0xFFFFFFFF"),
        (lambda: Exec("tik"), SymbolError, "'tick'"),
        (lambda: Equals(0x01000000, 1, "u8"), AddressError, "nothing is mapped"),
        (lambda: Write(0x03007FFE, 4), AddressError, "cross the end"),
        (lambda: Write("frames", 0), ValueError, "size"),
        (lambda: Equals(0x03000000, 1), ValueError, "needs a dtype"),
        (lambda: Equals("text", 1), ValueError, "512 bytes"),
        (lambda: Equals("altitude", 70_000), ValueError, "65535"),
        (lambda: Equals("frames", 1, "f4"), ValueError, "integer"),
        (lambda: Swi(256), ValueError, "255"),
        (lambda: Scanline(228), ValueError, "227"),
        (lambda: Irq("vsync"), ValueError, "vblank"),
        (lambda: Crash, TypeError, "brackets"),
        (lambda: "tick", TypeError, r"Exec\('tick'\)"),
    ],
)
def test_a_bad_trigger_is_refused_before_anything_runs(make, error, message):
    gba = GBA(rom_path("scripting/game"))
    with pytest.raises(error, match=message):
        gba.run_until(Scanline(0), make())
    assert gba.cycles == 0
    gba.step(2)
    assert gba.frame_count == 2  # the good trigger is not left armed
