"""Variables, lines, backtraces, stepping and calls, from each compiler and version of DWARF."""

import pickle
import shutil
from contextlib import suppress
from enum import IntEnum
from functools import cache

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gbaemu import (
    DEMO_ROM,
    GBA,
    AddressError,
    Breakpoint,
    Crash,
    Equals,
    Exec,
    Fault,
    Irq,
    Read,
    Swi,
    SymbolError,
    Write,
)
from tests.library.debugging.build import build, line_of, start
from tests.support.damage import Damage, damage

BUILDS = [
    "gcc -O0 -gdwarf-2",
    "gcc -O0 -gdwarf-3 -gstrict-dwarf",
    "gcc -O0 -g -gz",
    "gcc -O2 -gdwarf-4",
    "gcc -O2 -gdwarf-5 -ffunction-sections -fdata-sections",
    "clang -O0 -gdwarf-4",
    "clang -O2 -gdwarf-5",
]


def at(comment, source="types.c"):
    return Exec(f"{source}:{line_of(source, comment)}")


def places(frames):
    return [(frame.function, frame.line) for frame in frames]


def started(how="gcc -O0 -g", source="types.c"):
    gba = start(source, how)
    gba.run_until(Exec("main"))
    return gba


@pytest.fixture(params=BUILDS)
def each(request):
    return started(request.param)


@pytest.fixture
def gba():
    return started()


# ---- Variables ----


def test_variables_read_with_their_types(each):
    v, bat = each.vars, each.vars.enemies[3]
    assert (bat.pos.x, bat.pos.y, bat.hp, bat.speed) == (7, -9, 50, 1.5)
    assert (bat.alive, bat.kind, bat.lean) == (1, 5, -3)
    assert (bat.color, bat.channels, bat.name) == (0x04030201, [1, 2, 3, 4], "bat")
    assert isinstance(v.scene, IntEnum)
    assert (v.scene.name, v.gravity, v.big, v.paused) == ("PLAYING", 9.75, -(1 << 40), False)
    assert np.array(v.grid).tolist() == v.grid == [[1, 2, 3], [4, 5, -6]]
    assert (v.boss.pos, v.boss.next[3].hp, v["boss->next[3].lean"]) == ({"x": 7, "y": -9}, 50, -3)
    assert not v.nobody


def test_variables_are_assigned_with_their_types(each):
    v, bat = each.vars, each.vars.enemies[3]
    bat.kind, bat.speed, bat.pos, bat.name = 2, 0.25, (1, -2), "owl"
    v.scene, v.boss.lean, v.nobody, v.grid[1] = "LOST", -32, v.enemies[1], [7, 8, 9]
    assert (bat.alive, bat.kind, bat.lean, str(bat.name)) == (1, 2, -32, "owl")
    assert each.mem.u32["enemies[3].speed"] == 0x3E800000
    assert each.mem.i32["boss->pos.y"] == -2
    assert each.mem.i16["grid[1][2]"] == 9
    assert (v.scene, v.nobody) == (-1, each.symbols["enemies"].address + len(bytes(bat)))


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda v: v.enemies[3].hpp, AttributeError, "did you mean 'hp'"),
        (lambda v: v.livs, SymbolError, "did you mean 'lives'"),
        (lambda v: v.enemies[4], IndexError, r"Enemy\[4\]"),
        (lambda v: v["enemies[4].hp"], AddressError, "4 is no index"),
        (lambda v: v["lives.x"], ValueError, "int has no member"),
        (lambda v: v.nobody.hp, AddressError, "null"),
        (lambda v: setattr(v.boss, "kind", 8), ValueError, "from 0 to 7"),
        (lambda v: setattr(v, "lives", 1.5), TypeError, "integer"),
        (lambda v: setattr(v.boss, "pos", (1, 1 << 40)), ValueError, "holds from"),
        (lambda v: setattr(v.boss, "name", "12345678"), ValueError, "no room"),
        (lambda v: v._gba.mem.u8["boss->kind"], ValueError, "bit-field"),
    ],
)
def test_a_wrong_use_says_why_and_changes_nothing(gba, action, error, message):
    before = gba.save_state().digest
    with pytest.raises(error, match=message):
        action(gba.vars)
    assert gba.save_state().digest == before


def test_values_print_as_the_source_would_have_them(gba):
    assert repr(gba.vars.enemies[3]) == (
        "Enemy(pos=Point(x=7, y=-9), hp=50, alive=1, kind=5, lean=-3, speed=1.5, color=67305985, "
        f"channels=[1, 2, 3, 4], next=0x{gba.symbols['enemies'].address:08X} (enemies), name='bat')"
    )
    assert repr(gba.vars.greeting).endswith(" 'hello'")
    assert "\n        hp=50," in gba.vars.enemies._repr_html_()
    gba.vars.scene = 3
    assert repr(gba.vars.scene) == "<Scene: 3>"
    assert "enemies" in dir(gba.vars)


def test_triggers_take_the_type_of_what_they_watch(each):
    hit = each.run_until(Write("enemies[3].hp"))
    assert (hit.size, hit.old, hit.new) == (2, 50, 30)
    assert each.run_until(Write("boss->speed")).new == 3.0
    hit = each.run_until(Write("enemies[3].lean", changed=True))
    assert (hit.old, hit.new) == (-4, -5)
    hit = each.run_until(Equals("lives", -1))
    assert (hit.old, pickle.loads(pickle.dumps(hit)).new) == (0, -1)
    assert each.run_until(Equals("scene", "LOST")).new.name == "LOST"
    assert each.run_until(Equals("enemies[3].kind", 2)).old == 1
    assert each.run_until(Equals("enemies[3].speed", 96.0)).old == 48.0


def test_a_pickle_keeps_the_types(gba):
    assert pickle.loads(pickle.dumps(gba)).vars.boss.speed == 1.5


# ---- Lines and backtraces ----


def test_a_backtrace_has_inlined_functions_lines_and_locals(each):
    each.run_until(at("in leaf"))
    frames = each.backtrace()
    lines = [line_of("types.c", c) for c in ("in leaf", "in merged", "in outer", "call outer")]
    assert places(frames) == list(zip(["leaf", "merged", "outer", "main"], lines, strict=True))
    assert [frame.inlined for frame in frames] == [False, True, False, False]
    assert (frames[0].file, frames[0].pc) == ("types.c", each.cpu.pc)
    assert frames[0].locals == {"value": 25}
    assert frames[2].locals["corner"] == (12, 4)
    assert frames[2].locals["enemy"].hp == 50


def test_arguments_are_right_at_the_first_instruction(each):
    assert each.run_until(Exec("outer")).backtrace[0].locals["count"] == 12


def test_a_backtrace_goes_through_an_interrupt_and_a_bios_call(each):
    names = [frame.function for frame in each.run_until(at("in handler")).backtrace]
    assert names[0] == "on_vblank"
    assert names[-3:] == ["<interrupt>", "VBlankIntrWait", "main"]
    assert each.backtrace()[-1].line == line_of("types.c", "wait")


@pytest.mark.parametrize("symbols", ["auto", None])
@pytest.mark.parametrize("how", ["gcc -O0 -g", "gcc -O2 -g", "clang -O2 -g"])
def test_every_instruction_of_a_frame_unwinds_to_main(how, symbols):
    gba = started(how)
    main = gba.symbols["main"]
    gba.run_until(Irq())
    gba.symbols = symbols
    for _ in range(400):
        frames = gba.backtrace()
        assert any(0 <= frame.pc - main.address < main.size for frame in frames), frames
        gba.step_instruction()


def test_a_line_says_when_it_cannot_be_found(gba):
    with pytest.raises(SymbolError, match=r"no source file 'typo\.c'"):
        gba.run_until(Exec("typo.c:3"))
    with pytest.raises(SymbolError, match="has no code"):
        gba.run_until(Exec("programs/types.c:9999"))


def test_stepping_follows_the_source(each):
    each.run_until(at("call outer"))
    assert each.step_over().line == line_of("types.c", "call factorial")
    each.run_until(at("in leaf"))
    assert each.step_out().function in ("merged", "outer")
    assert each.step_out().function in ("outer", "main")
    each.run_until(Swi("VBlankIntrWait"))
    assert each.step_out().function == "main"


def test_stepping_over_a_recursion_stays_in_its_call(gba):
    gba.run_until(at("recursion"))
    frame = gba.step_over()
    assert (frame.line, frame.locals) == (
        line_of("types.c", "after recursion"),
        {"n": 4, "rest": 6},
    )
    gba.run_until(at("in outer"))
    assert places([gba.step_over()]) == [("outer", line_of("types.c", "after merged"))]


def test_without_lines_a_step_is_an_instruction_or_a_call():
    gba = started("gcc -O0")
    gba.run_until(Exec("outer"))
    outer, seen = gba.symbols["outer"], []
    while gba.step_over().function == "outer":
        seen.append(gba.cpu.pc - outer.address)
    assert {after - before for before, after in zip(seen, seen[1:], strict=False)} == {2, 4}  # noqa: RUF007


# ---- Calls and disassembly ----


def test_calls_take_floats_bytes_and_structs(each):
    assert each.call("scale", 1.5, -3).returned == -4.5
    assert each.call("mean", 4, 10).returned == 2.5
    assert each.call("moved", (1, 2), 10, {"y": 100}).returned == {"x": 11, "y": 112}
    assert each.call("moved", each.vars.boss.pos, 0, (0, 0)).returned == (7, -9)
    text = bytearray(b"abc")
    assert (each.call("shout", text).value, text) == (3, b"ABC")
    with pytest.raises(TypeError, match=r"takes \(float value, int times\)"):
        each.call("scale", 1.5)
    with pytest.raises(AddressError, match="no room"):
        each.call("shout", bytes(32_400))


def test_without_types_a_float_is_passed_as_one():
    gba = started("gcc -O2")
    assert gba.call("scale", 1.5, 2).value == 0x40400000
    assert gba.call("shout", b"four").returned == 4


def test_disassembly_honours_the_mapping_symbols(gba):
    pytest.importorskip("capstone")
    lines = gba.disassemble("leaf", 16).splitlines()
    assert any(".word" in line and line.endswith("; sink") for line in lines)
    assert "push" in next(line for line in lines if " outer " in line)


# ---- Events, and the conventions of other emulators ----


def test_events_tell_the_truth_about_an_access(gba):
    watches = [gba.watch(t) for t in (Write(0x06000001), Read("enemies"), Write(0x10000002))]
    colors, stops = gba.watch(Write(0x05000000, 4)), gba.watch(Breakpoint())
    gba.call("odd_accesses")
    byte, rotated, wild = (watch.events[0] for watch in watches)
    assert (byte.addr, byte.size, byte.new) == (0x06000001, 1, 0x5A)
    assert (rotated.addr % 4, rotated.size, rotated.new) == (1, 4, 0x01040302)
    assert wild.access == (0x10000002, 2, 0xBEEF, None)
    assert colors.events[1].access == (0x05000002, 2, 2, gba.symbols["grid"].address + 2)
    assert "dma3 wrote 0x0002 over 0x0000 in 0x05000002 (the palette) from" in str(colors.events[1])
    assert byte.scanline == (126 * 1232 + 847 + byte.cycle) // 1232
    assert f"types.c:{line_of('types.c', 'breakpoint')})" in str(stops.events[0])


def test_agb_print_goes_to_the_log(gba):
    watches = gba.watch(Fault()), gba.watch(Crash())
    gba.call("say")
    assert [record.text for record in gba.log] == ["one", "two"]
    assert [watch.count for watch in watches] == [0, 0]


# ---- C++ and Rust ----


@pytest.mark.parametrize("how", ["gcc -O0 -g", "gcc -O2 -g", "clang -O0 -g"])
def test_cpp_names_are_as_the_source_spells_them(how):
    gba = started(how, "names.cpp")
    assert gba.run_until(Exec("game::Player::Player")).backtrace[0].function.endswith("::Player")
    assert gba.run_until(Exec("game::clamp")).backtrace[0].function == "game::clamp<int>"
    assert "game::Player::operator+=" in str(gba.run_until(Exec("Player::operator+=")))
    gba.run_until(Exec("game::Player::hurt(const Body&)"))
    player = gba.vars.game.current
    assert (player.x, player.mode.name, player.score) == (1, "running", 43)
    assert gba.vars["game::Player::operator+=::calls"] == gba.vars["calls"] == 1
    assert gba.vars["game::Pool<short,3>::made"] == gba.mem.u32["game::Pool<short, 3>::made+0"] == 3
    assert (gba.vars["game::pool"][2], gba.vars.hidden, gba.vars["game::limit"]) == (6, 3, 99)
    assert gba.call("game::Player::hurt(const Body&)", player, {"x": 5}).returned == -4
    with pytest.raises(SymbolError, match=r"'game::Player::hurt\(int\) const'"):
        gba.symbols["game::Player::hurt"]


def test_link_time_optimisation_keeps_types_and_lines():
    gba = started("gcc -O2 -g -flto")
    assert gba.vars.enemies[3].pos.y == -9
    gba.run_until(at("in leaf"))
    assert [frame.function for frame in gba.backtrace()] == ["leaf", "merged", "outer", "main"]


@pytest.mark.parametrize("options", ["-g", "-g -Cdwarf-version=5 -Csymbol-mangling-version=v0"])
def test_rust_names_enums_and_lines(options):
    gba = started(f"rustc {options}", "game.rs")
    hero = gba.vars["game::world::HERO"]
    assert repr(hero) == "Hero(hp=4, item=Coins(12))"
    assert hero.item.Coins[0] == 12
    frames = gba.run_until(at("in heal", "game.rs")).backtrace
    assert frames[0].function == "game::world::Hero::heal"
    assert (frames[0].locals, frames[1].line) == ({"to": 7}, line_of("game.rs", "call heal"))
    assert gba.run_until(Exec("world::Hero::heal")).pc == gba.symbols["Hero::heal"].address


# ---- Without debug information ----


def test_without_debug_information_each_call_works_with_less_or_says_why():
    for gba in started("gcc -O2"), GBA(DEMO_ROM):
        with pytest.raises(SymbolError, match="with -g"):
            gba.vars["lives"]
        with pytest.raises(SymbolError, match="with -g"):
            gba.run_until(Exec("main.c:3"))
        gba.step(3)
        frames = gba.backtrace()
        assert (frames[-1].function, frames[-1].line, frames[-1].locals) == ("main", None, {})
        assert gba.step_out().function


def test_an_elf_that_was_built_again_is_not_read(tmp_path):
    path = shutil.copy(build("types.c"), tmp_path)
    gba = GBA(build("types.c"), symbols=path)
    shutil.copy(build("game.c"), path)
    with pytest.raises(SymbolError, match="has changed"):
        gba.vars["lives"]


@cache
def stopped_in_leaf(how):
    """The ELF file, where its debug information lies in it, and a state."""
    from elftools.elf.elffile import ELFFile

    path = build("types.c", how)
    with path.open("rb") as file:
        sections = [s for s in ELFFile(file).iter_sections() if s.name.startswith(".debug")]
    gba = started(how)
    gba.run_until(at("in leaf"))
    spans = [slice(s["sh_offset"], s["sh_offset"] + s["sh_size"]) for s in sections]
    return path.read_bytes(), spans, gba.save_state()


@given(
    st.sampled_from(["gcc -O0 -g -gz", "gcc -O2 -gdwarf-4", "clang -O2 -gdwarf-5"]),
    st.integers(0, 60),
    damage(reach=4000, resizes=False),
)
@example("gcc -O2 -gdwarf-4", 0, Damage([(180, 0, b"\0")], None))  # in a local's struct
@example("gcc -O2 -gdwarf-4", 0, Damage([(2908, 0, bytes(3))], None))  # in a pointer's target
def test_damaged_dwarf_gives_less_or_a_clear_error(how, section, damage):
    content, spans, state = stopped_in_leaf(how)
    elf, span = bytearray(content), spans[section % len(spans)]
    elf[span] = damage(elf[span])[: span.stop - span.start]
    gba = GBA(bytes(elf))
    gba.load_state(state)
    assert all(repr(frame.locals) for frame in gba.backtrace())
    with gba.coverage() as coverage, gba.profile() as profile:
        assert "(leaf+" in gba.run_until(Write("sink")).report()
    for action in (
        lambda: [repr(gba.vars[name]) for name in ("enemies", "lives")],
        lambda: gba.watch(at("in outer")),
        lambda: (repr(coverage), coverage.files, profile.table(), profile.lines),
    ):
        with suppress(SymbolError, AddressError):
            action()
