"""The music player, on songs in the format of the sound library that games link."""

import struct

import numpy as np
import pytest

from tests.core.bios.calls import EWRAM
from tests.core.bios.test_sound import CHANNEL_SIZE, CHANNELS, RELEASE, SINE
from tests.core.sound.rig import pitch
from tests.roms import Guest

START, STOP, CONTINUE, FADE_OUT = 0x21, 0x22, 0x23, 0x24
END, JUMP, PATTERN, END_PATTERN, REPEAT = range(0xB1, 0xB6)
PRIORITY, TEMPO, KEY_SHIFT, VOICE, VOLUME, PAN, BEND, BEND_RANGE, LFO_SPEED = range(0xBA, 0xC3)
LFO_DEPTH, TUNE, REGISTER, END_TIE, TIE = 0xC4, 0xC8, 0xCC, 0xCE, 0xCF
WAIT, NOTE = 0x80, 0xCF  # plus the ticks, up to 24
WAIT_96, NOTE_96 = 0xB0, 0xFF
PAUSED = 1 << 31

WAVE, INSTRUMENTS, KEY_MAP, SONGS = EWRAM, EWRAM + 0x100, EWRAM + 0x800, EWRAM + 0x1000
PLAIN, SQUARE, DRUMS, SPLIT = range(4)
BEGIN = [VOICE, PLAIN, VOLUME, 127]
A4 = 69


def track_address(track, player=0):
    return SONGS + 0x1000 * player + 0x100 * (track + 1)


def address(offset):
    """In the first track."""
    return list(struct.pack("<I", track_address(0) + offset))


def instrument(kind, target=WAVE, key=60, pan=0, last=0x00FF00FF):
    return struct.pack("<4B2I", kind, key, 0, pan, target, last)


class Music:
    def __init__(self, channels=0):
        self.guest = Guest("bios/system", "run_music_players", channels << 8, audio=True)
        self.gba, self.symbols = self.guest.gba, self.guest.symbols
        self.gba.step(20)
        middle_c = round(261.626 * len(SINE) * 1024)
        samples = np.array([*SINE, 0], np.int8).tobytes()
        self.gba.mem.write(WAVE, struct.pack("<HHIII", 0, 0x4000, middle_c, 0, len(SINE)) + samples)
        parts = INSTRUMENTS + 4 * 12
        self.gba.mem.write(
            INSTRUMENTS,
            instrument(0)
            + instrument(2)
            + instrument(0x80, parts)
            + instrument(0x40, INSTRUMENTS, last=KEY_MAP)
            + instrument(0, key=A4, pan=0x80),
        )
        self.gba.mem.write(KEY_MAP, bytes([SQUARE] * 60 + [PLAIN] * 68))

    def call(self, number, argument=0, player=0):
        request = struct.pack("<3I", self.symbols["player"] + 0x40 * player, argument, number)
        self.gba.mem.write(self.symbols["request"], request)
        self.gba.step()

    def start(self, *tracks, player=0, priority=0):
        song = SONGS + 0x1000 * player
        starts = [track_address(index, player) for index in range(len(tracks))]
        header = struct.pack(
            f"<4BI{len(tracks)}I", len(tracks), 0, priority, 0, INSTRUMENTS, *starts
        )
        for at, data in zip([song, *starts], [header, *tracks], strict=True):
            self.gba.mem.write(at, bytes(data))
        self.call(START, song, player)
        return self

    def listen(self, frames=30):
        self.gba.step(3)
        self.gba.read_audio()
        self.gba.step(frames)
        return self.gba.read_audio().astype(float)

    @property
    def keys(self):
        """Those that are held on the sampled channels."""
        channels = self.gba.mem.read(self.symbols["sound_area"] + CHANNELS, 12 * CHANNEL_SIZE)
        notes = zip(channels[::CHANNEL_SIZE], channels[8::CHANNEL_SIZE], strict=True)
        return sorted(key for status, key in notes if status and not status & RELEASE)

    def keys_by_frame(self, frames):
        """The one key that is held in each, or 0."""
        held = []
        for _ in range(frames):
            held += self.keys or [0]
            self.gba.step()
        return held

    @property
    def status(self):
        return self.gba.mem.u32[self.symbols["player"] + 4]


@pytest.mark.parametrize(
    ("commands", "semitones"),
    [
        ([], 0),
        ([KEY_SHIFT, 256 - 12], -12),
        ([BEND, 0], -2),
        ([BEND_RANGE, 12, BEND, 0x60], 6),
        ([TUNE, 0x60], 0.5),
    ],
)
def test_a_note_sounds_at_its_pitch(commands, semitones):
    music = Music().start([*BEGIN, *commands, NOTE_96, A4, 127, WAIT_96, END])
    assert pitch(music.listen()[:, 0]) == pytest.approx(440 * 2 ** (semitones / 12), rel=0.003)


def test_a_bend_reaches_a_note_that_is_playing():
    music = Music().start(
        [*BEGIN, NOTE_96, A4, 127, WAIT + 2, BEND_RANGE, 12, BEND, 0, WAIT_96, END]
    )
    assert pitch(music.listen()[:, 0]) == pytest.approx(220, rel=0.003)


def test_volume_velocity_and_pan_multiply():
    def loudness(volume, velocity, pan):
        song = [VOICE, PLAIN, VOLUME, volume, PAN, pan, NOTE_96, A4, velocity, WAIT_96, END]
        return Music().start(song).listen().std(axis=0)

    full = loudness(127, 127, 0x40)
    assert loudness(64, 127, 0x40) / full == pytest.approx([0.5, 0.5], abs=0.02)
    assert loudness(127, 64, 0x20) / full == pytest.approx([0.75, 0.25], abs=0.02)


@pytest.mark.parametrize(("tempo", "frames_a_tick"), [(75, 1), (25, 3)])
def test_notes_and_waits_last_their_ticks(tempo, frames_a_tick):
    notes = [NOTE + 2, 60, 100, WAIT + 3, 62, WAIT + 2, NOTE + 1, 64, 100, 2, WAIT + 4, END]
    music = Music().start([*BEGIN, TEMPO, tempo, *notes])
    ticks = [60, 60, 0, 62, 62, 64, 64, 64, 0, 0]
    assert music.keys_by_frame(10 * frames_a_tick) == list(np.repeat(ticks, frames_a_tick))
    music.gba.step(frames_a_tick)
    assert music.status == PAUSED


def test_a_tie_lasts_until_its_key_is_named():
    song = [*BEGIN, TIE, 60, 100, TIE, 64, WAIT_96, WAIT + 4, END_TIE, 60, WAIT_96, END]
    music = Music().start(song)
    music.gba.step(99)
    assert music.keys == [60, 64]
    music.gba.step()
    assert music.keys == [64]


def test_patterns_repeats_and_jumps_order_the_notes():
    def note(key):
        return [NOTE + 1, key, 100, WAIT + 1]

    song = [*BEGIN, *note(60), REPEAT, 2, *address(4), PATTERN, *address(28), *note(64)]
    song += [JUMP, *address(14), *note(62), END_PATTERN]
    assert Music().start(song).keys_by_frame(7) == [60, 60, 62, 64, 62, 64, 62]


def test_the_lfo_swings_the_pitch_in_a_triangle():
    music = Music().start([*BEGIN, LFO_SPEED, 32, LFO_DEPTH, 32, TIE, A4, 127, WAIT_96, END])
    semitones = []
    for _ in range(8):
        hertz = music.gba.mem.u32[music.symbols["sound_area"] + CHANNELS + 0x20] / len(SINE)
        semitones.append(12 * np.log2(hertz / 440))
        music.gba.step()
    assert semitones == pytest.approx([1, 2, 1, 0, -1, -2, -1, 0], abs=0.01)


def test_a_drum_has_its_own_key_and_side():
    sound = Music().start([VOICE, DRUMS, VOLUME, 127, TIE, 0, 127, WAIT_96, END]).listen()
    assert (pitch(sound[:, 0]), sound[:, 1].std()) == (pytest.approx(440, abs=1), 0)


def test_a_split_chooses_the_instrument_by_the_key():
    song = [VOICE, SPLIT, VOLUME, 127, TIE, 59, 127, TIE, 60, WAIT_96, END]
    assert Music().start(song).keys == [60]


@pytest.mark.parametrize(("priority", "keys"), [(4, [60, 61]), (6, [60, 72])])
def test_a_note_takes_the_last_tracks_channel_only_from_a_lower_priority(priority, keys):
    def held(key):
        return [*BEGIN, TIE, key, 100, WAIT_96, END]

    music = Music(channels=2).start(held(60), held(61), priority=5)
    assert music.start(held(72), player=1, priority=priority).keys == keys


def test_stop_silences_the_song_and_continue_goes_on_from_there():
    music = Music().start([*BEGIN, TIE, 60, 100, WAIT + 3, TIE, 62, WAIT_96, END])
    music.call(STOP)
    assert (music.listen(10).std(), music.status & PAUSED) == (0, PAUSED)
    music.call(CONTINUE)
    assert music.keys_by_frame(4) == [0, 0, 62, 62]


def test_a_fade_lowers_the_volume_in_sixteen_steps_and_ends_the_song():
    music = Music().start([*BEGIN, TIE, A4, 127, WAIT_96, JUMP, *address(7)])
    full = music.listen(5).std()
    music.call(FADE_OUT, 10)
    music.gba.step(78)
    assert music.listen(6).std() / full == pytest.approx(0.5, abs=0.03)
    music.gba.step(75)
    assert (music.keys, music.status) == ([], PAUSED)


def test_a_song_can_write_a_sound_register():
    assert Music().start([REGISTER, 0x20, 0x35, END]).gba.io.SOUNDCNT_L == 0x35


def test_tone_channels_go_to_the_programs_own_code():
    music = Music()
    area, symbols = music.symbols["sound_area"], music.symbols
    for offset, name in (
        (0x1C, "tone_channels"),
        (0x2C, "stop_tone_channel"),
        (0x30, "tone_frequency"),
    ):
        music.gba.mem.u32[area + offset] = symbols[name]
    music.start([VOICE, SQUARE, VOLUME, 127, TUNE, 0x50, TIE, 60, 127, WAIT_96, END])
    second = symbols["tone_channels"] + CHANNEL_SIZE
    assert (music.gba.mem.u8[second], music.gba.mem.u32[second + 0x20]) == (0x80, 0x023C40)
    music.call(STOP)
    assert music.guest.results == [2]


def test_a_program_can_replace_a_command_in_its_copy_of_the_jump_list():
    music = Music()
    own_list = music.symbols["jump_list"]
    music.gba.mem.u32[music.symbols["sound_area"] + 0x34] = own_list
    music.gba.mem.u32[own_list + 4 * (0xB9 - END)] = music.gba.mem.u32[
        own_list + 4 * (VOLUME - END)
    ]
    assert music.start([VOICE, PLAIN, 0xB9, 127, TIE, A4, 127, WAIT_96, END]).listen().std() > 1000


def test_the_jump_lists_last_function_clears_64_bytes():
    guest = Guest("bios/system", "clear_through_the_jump_list")
    guest.run()
    assert guest.read("tone_channels", 256) == b"\x11" * 64 + bytes(64) + b"\x11" * 128
