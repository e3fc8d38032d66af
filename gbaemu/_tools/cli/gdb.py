"""`gbaemu gdb`: wait for gdb on 127.0.0.1, and let it run a ROM forwards and backwards."""

import argparse

from gbaemu._tools.cli import faults
from gbaemu._tools.cli.options import add_machine_arguments, open_machine, port_number
from gbaemu._tools.cli.outputs import print_log
from gbaemu._tools.cli.terminal import Exit, say

_DEFAULT_PORT = 2345
_PATIENCE = 0.25  # seconds between two looks for Ctrl-C, which does not end a select on Windows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_machine_arguments(parser)
    add = parser.add_argument_group("the server").add_argument
    add(
        "--port",
        type=port_number,
        default=_DEFAULT_PORT,
        metavar="N",
        help=f"0 takes any free one (default: {_DEFAULT_PORT})",
    )
    faults.add_accept_argument(add)
    add("-q", "--quiet", action="store_true", help="print the ROM's log only in gdb")


def execute(arguments: argparse.Namespace) -> Exit:
    """Serve one gdb after another, until one kills the program."""
    from gbaemu._tools.gdb.server import Server

    with (
        open_machine(arguments) as gba,
        Server(gba, arguments.port, say, arguments.accept) as server,
    ):
        if not arguments.quiet:
            print_log(gba)
        while not server.killed:
            server.serve(_PATIENCE)
            server.advance()
    return Exit.OK
