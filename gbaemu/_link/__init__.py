"""The link cable: machines that run together, their states, transfers and recordings."""

from gbaemu._link.link import Link
from gbaemu._link.recording import LinkRecorder, LinkRecording
from gbaemu._link.state import LinkState
from gbaemu._link.transfers import Transfer, TransferWatch
from gbaemu._link.waiting import LinkWatch

__all__ = [
    "Link",
    "LinkRecorder",
    "LinkRecording",
    "LinkState",
    "LinkWatch",
    "Transfer",
    "TransferWatch",
]
