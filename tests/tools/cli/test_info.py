"""`gbaemu info`, and the command as a whole."""

import hashlib
import json
import sys
from pathlib import Path

import pytest

from tests.support.probe import PROBE


def test_info_names_the_rom_and_its_save_chip(cli):
    result = cli("info", PROBE)
    assert result.code == 0
    for fact in ("GBAEMU TEST", hashlib.sha1(PROBE.read_bytes()).hexdigest(), "sram (ID string)"):
        assert fact in result.out


def test_info_as_json(cli):
    facts = json.loads(cli("info", PROBE, "--json").out)
    assert (facts["size"], facts["save_type"]) == (PROBE.stat().st_size, "sram")


def test_a_title_stays_text(cli):
    rom = bytearray(PROBE.read_bytes())
    rom[0xA0:0xAC] = b"\x1b[2J\x9b\r\nA\x07\xff\x08B"
    Path("game.gba").write_bytes(rom)
    assert all(line.isprintable() for line in cli("info", "game.gba").out.split("\n"))


@pytest.mark.parametrize("command", [[], ["run"], ["info"], ["play"]])
def test_each_command_has_help(cli, command):
    result = cli(*command, "--help")
    assert (result.code, result.out.startswith("usage: gbaemu")) == (0, True)


def test_a_missing_extra_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    monkeypatch.setitem(sys.modules, "av", None)
    assert "extra 'play'" in cli("play", PROBE).err
    assert "extra 'video'" in cli("run", PROBE, "--record", "run.mp4").err
    assert not list(Path().iterdir())
