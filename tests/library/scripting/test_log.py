"""Debug prints, by mGBA's and no$gba's conventions."""

import logging

import pytest

from gbaemu import Crash, Log, LogLevel, Read

NOCASH_ID, NOCASH_RAW, NOCASH_PRINT, NOCASH_LINE, NOCASH_CHARACTER = (
    0x04FFFA00 + offset for offset in (0, 0x10, 0x14, 0x18, 0x1C)
)


def mgba_print(gba, text, level=3):
    gba.call("mgba_open")
    gba.mem.write("text", text + b"\0")
    gba.call("mgba_print", level)


def nocash_print(gba, port, text):
    gba.mem.write("text", text + b"\0")
    gba.call("store", port, "text")


def texts(gba):
    return [record.text for record in gba.log]


def test_mgbas_port_answers_the_handshake_and_is_silent_before_it(game):
    game.mem.write("text", b"early\0")
    game.call("mgba_print", 3)
    assert game.log == []
    assert game.call("mgba_open").value == 0x1DEA


def test_mgbas_levels_become_those_of_logging(game, caplog):
    with caplog.at_level(logging.DEBUG, "gbaemu"):
        for level in range(5):
            mgba_print(game, b"100%s", level)
    expected = [logging.CRITICAL, logging.ERROR, logging.WARNING, logging.INFO, logging.DEBUG]
    assert game.log == [(level, "100%s", 2) for level in expected]
    assert caplog.record_tuples == [("gbaemu.log", level, "100%s") for level in expected]


def test_a_line_fills_at_most_the_buffer_and_leaves_nothing_behind(game):
    for text in (b"x" * 300, b"short\n", b"caf\xc3\xa9 \xff"):
        mgba_print(game, text)
    assert texts(game) == ["x" * 256, "short", "café \ufffd"]


def test_control_characters_do_not_reach_a_terminal(game, caplog):
    mgba_print(game, b"\x1b[2J", level=2)
    assert game.log[0].text == "\x1b[2J"
    assert "\x1b" not in str(game.log) + caplog.text


def test_the_log_is_bounded_but_logging_and_events_get_every_line(game, caplog):
    first = game.watch(Log("0000"))
    with caplog.at_level(logging.INFO, "gbaemu"):
        game.call("mgba_print_many", 4200)
    assert (len(game.log), game.log[0].text, game.log[-1].text) == (4096, "0104", "4199")
    assert len(caplog.records) == 4200
    assert first.events[0].text == "0000"


def test_log_fires_on_a_substring_and_crash_on_a_fatal_line(game):
    passed, every, crashes = (game.watch(t) for t in (Log("PASS"), Log(), Crash()))
    for text, level in ((b"1: PASS", 3), (b"2: pass", 1), (b"assertion failed", 0)):
        mgba_print(game, text, level)
    assert [event.text for event in passed.events] == ["1: PASS"]
    assert every.count == 3
    assert [event.text for event in crashes.events] == ["assertion failed"]


def test_a_state_carries_a_line_that_is_half_written(game):
    twins = []
    game.watch(Read("text+3"), lambda event: twins.append(game.copy()))
    mgba_print(game, b"halves")
    assert twins[0].run_until(Log()).text == "halves"


def test_nocash_identifies_itself(game):
    words = [game.call("load", NOCASH_ID + offset).value for offset in (0, 4)]
    assert b"".join(word.to_bytes(4, "little") for word in words).startswith(b"no$gba")


def test_nocashs_registers_print_until_a_line_feed(game):
    nocash_print(game, NOCASH_RAW, b"%frame%")
    game.call("store", NOCASH_CHARACTER, ord("="))
    assert game.log == []
    nocash_print(game, NOCASH_PRINT, b"%frame%\nr0 is %R0%")
    nocash_print(game, NOCASH_LINE, b", 5% or %more%")
    assert texts(game) == ["%frame%=2", "r0 is 04FFFA14, 5% or %more%"]
    assert game.log[0].level == LogLevel.INFO


def test_nocashs_stopwatch_counts_cycles(game):
    watch = game.watch(Log())
    nocash_print(game, NOCASH_LINE, b"start%zeroclks%")
    game.step()
    nocash_print(game, NOCASH_LINE, b"%lastclks% of %totalclks%")
    start, end = (event.cycle for event in watch.events)
    assert texts(game) == ["start", f"{end - start} of {end}"]


def test_nocashs_messages_in_the_code_are_printed_each_time(game):
    for value in (0xAB, 0xCD):
        game.call("thumb_message", value)
    game.call("arm_message")
    game.call("mere_nop")
    assert texts(game) == ["thumb 000000AB", "thumb 000000CD", "arm!"]


@pytest.mark.parametrize("pointer", [0, 0x02000000, 0x04000000, 0x0FFFFFFF, 0xFFFFFFFF], ids=hex)
def test_a_wild_string_prints_a_bounded_amount(game, pointer):
    game.mem.ewram[:] = ord("x")
    game.call("store", NOCASH_LINE, pointer)
    assert len("".join(texts(game))) <= 1024


def test_a_bios_call_that_does_not_exist_is_named(game):
    game.call("missing_bios_call")
    (record,) = game.log
    assert record.level == LogLevel.WARNING
    assert "0x2B does not exist" in record.text
