"""Encoders of IPS, UPS and BPS, written from the formats' specifications."""

import struct
import zlib

SOURCE_READ, TARGET_READ, SOURCE_COPY, TARGET_COPY = range(4)


def number(value):
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F)
        value = (value >> 7) - 1
    return bytes([*encoded, value | 0x80])


def signed(value):
    return number(abs(value) << 1 | (value < 0))


def seal(body, base, result):
    """Add the three checksums that end a UPS or BPS patch."""
    body += struct.pack("<II", zlib.crc32(base), zlib.crc32(result))
    return body + struct.pack("<I", zlib.crc32(body))


def ips_record(offset, data):
    return offset.to_bytes(3, "big") + len(data).to_bytes(2, "big") + data


def ips_run(offset, count, byte):
    return offset.to_bytes(3, "big") + bytes(2) + count.to_bytes(2, "big") + bytes([byte])


def ips(base, result):
    records = [
        ips_record(offset, bytes([byte]))
        for offset, byte in enumerate(result)
        if base[offset : offset + 1] != bytes([byte])
    ]
    cut = len(result).to_bytes(3, "big") if len(result) < len(base) else b""
    return b"PATCH" + b"".join(records) + b"EOF" + cut


def ups(base, result):
    size = max(len(base), len(result)) + 1
    pairs = zip(base.ljust(size, b"\0"), result.ljust(size, b"\0"), strict=True)
    body = b"UPS1" + number(len(base)) + number(len(result))
    skipped, in_record = 0, False
    for old, new in pairs:
        if in_record or old != new:
            body += (b"" if in_record else number(skipped)) + bytes([old ^ new])
            skipped, in_record = 0, old != new
        else:
            skipped += 1
    return seal(body, base, result)


def bps_action(action, count):
    return number((count - 1) << 2 | action)


def bps_from_actions(base, result, actions, notes=b""):
    sizes = number(len(base)) + number(len(result)) + number(len(notes))
    return seal(b"BPS1" + sizes + notes + actions, base, result)


def bps(base, result):
    return bps_from_actions(base, result, bps_action(TARGET_READ, len(result)) + result)
