"""The readings are GBATEK's."""

import math

import pytest

from tests.library.cartridge.script import GPIO_DIRECTION, RTC_STATUS, Script

READY = 0x8000


def sense(script, code, **values):
    cart = script.start(code=code).cart
    for name, value in values.items():
        setattr(cart, name, value)
        assert getattr(cart, name) == value
    return script.finish()


@pytest.mark.parametrize(
    ("code", "devices"),
    [("U3IE", ("rtc", "solar")), ("KYGE", ("tilt",)), ("RZWE", ("gyro", "rumble")), ("BPRE", ())],
)
def test_the_game_code_fits_the_sensors(code, devices):
    assert Script().start(code=code).cart.devices == devices


@pytest.mark.parametrize(("values", "clocks"), [({}, 0xE8), ({"solar": 1}, 0x50)])
def test_light_makes_the_solar_flag_rise_sooner(values, clocks):
    script = Script().solar_read().rtc_read(RTC_STATUS, 1).solar_read()
    assert sense(script, "U3IE", **values) == [clocks, "40", clocks]


@pytest.mark.parametrize(("values", "reading"), [({}, 0x6C0), ({"gyro": 1}, 0x9E0)])
def test_the_gyro_sends_twelve_bits(values, reading):
    assert sense(Script().gyro_read(), "RZWE", **values) == [reading]


@pytest.mark.parametrize(
    ("values", "x", "y"), [({}, 0x392, 0x3A0), ({"tilt": (-1, 1)}, 0x2B2, 0x480)]
)
def test_tilt_is_sampled_beside_the_eeprom(values, x, y):
    script = Script().tilt_read()
    assert sense(script, "KYGE", **values) == [(READY | x, y)]
    assert script.gba.cart.save_type.startswith("eeprom")


def test_assigning_a_sensor_fits_it():
    assert sense(Script().gyro_read(), None, gyro=0) == [0x6C0]


@pytest.mark.parametrize(("direction", "level", "on"), [(8, 8, True), (8, 0, False), (0, 8, False)])
def test_the_motor_runs_while_pin_3_is_driven_high(direction, level, on):
    script = Script().write16(GPIO_DIRECTION, direction).pins(level)
    script.run(code="V49E")
    assert script.gba.cart.rumble is on


def test_sensors_keep_their_values_in_resets_copies_and_states():
    gba = Script().start(code="KYGE")
    gba.cart.tilt = (0.5, -0.25)
    gba.reset()
    state = bytes(gba.save_state())
    assert gba.copy().cart.tilt == (0.5, -0.25)
    gba.cart.tilt = (0, 0)
    gba.load_state(state)
    assert gba.cart.tilt == (0.5, -0.25)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("solar", -0.1, ValueError),
        ("solar", 200, ValueError),
        ("gyro", math.nan, ValueError),
        ("gyro", "fast", TypeError),
        ("tilt", (1, 2), ValueError),
        ("tilt", 1, TypeError),
    ],
)
def test_a_value_out_of_range_changes_nothing(name, value, error):
    gba = Script().start()
    before = gba.save_state().digest
    with pytest.raises(error):
        setattr(gba.cart, name, value)
    assert gba.save_state().digest == before
