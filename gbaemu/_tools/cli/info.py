"""`gbaemu info`: print a ROM's title, checksum, save chip and symbols."""

import argparse
import json

from gbaemu._tools.cli.options import add_machine_arguments, open_machine
from gbaemu._tools.cli.terminal import Exit, show

_OF_THE_CART = (
    *("title", "code", "maker", "version", "checksum_ok"),
    *("size", "sha1", "multiboot", "save_type", "detected_by", "devices"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_machine_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def execute(arguments: argparse.Namespace) -> Exit:
    """Print what is known of the ROM without running it."""
    with open_machine(arguments) as gba:
        cart = gba.cart
        facts = {name: getattr(cart, name) for name in _OF_THE_CART}
        facts["symbols"] = len(gba.symbols)
    if arguments.json:
        show(json.dumps(facts))
        return Exit.OK
    for label, value in (
        ("Title", facts["title"] or "(none)"),
        ("Code", f"{facts['code'] or '(none)'}, version {facts['version']}"),
        ("Maker", facts["maker"] or "(none)"),
        ("Header", "checksum is right" if facts["checksum_ok"] else "checksum is wrong"),
        ("Size", f"{facts['size']:,} bytes{', multiboot' if facts['multiboot'] else ''}"),
        ("SHA-1", facts["sha1"]),
        ("Save", f"{facts['save_type']} ({facts['detected_by']})"),
        ("Devices", ", ".join(facts["devices"]) or "(none)"),
        ("Symbols", f"{facts['symbols']:,}"),
    ):
        show(f"{label:<9}{value}")
    return Exit.OK
