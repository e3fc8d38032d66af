"""Connecting to Ray, or starting one that stays on this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gbaemu._base.extras import require

_LOCAL_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this is what keeps Ray on the loopback address, on any system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}

_users = 0  # of a connection that this module made; Ray allows a process only one


@contextmanager
def connection(address: str | None, cpus: int) -> Iterator[Any]:
    """Yield the module `ray`, connected. What this starts ends with its last user."""
    global _users
    ray = require("ray", "cluster")
    if not ray.is_initialized():
        if address is None:
            _start_local(ray, cpus)
        else:
            ray.init(address)
    elif address is not None and address not in ("auto", ray.get_runtime_context().gcs_address):
        raise ValueError(
            f"this process is connected to a Ray already, so it cannot join {address}: "
            "leave the address out, or call ray.shutdown() first"
        )
    elif not _users:  # the user's own, which is not ours to end
        yield ray
        return
    _users += 1
    try:
        yield ray
    finally:
        _users -= 1
        if not _users:
            ray.shutdown()


def _start_local(ray: Any, cpus: int) -> None:
    from unittest import mock  # slow to import

    with (
        mock.patch.dict(os.environ, _LOCAL_ENVIRONMENT),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # read on import
        # Even with the dashboard and usage reports off, Ray starts the dashboard's process, which
        # then asks the cloud providers' metadata addresses where it runs. No option prevents that.
        mock.patch("ray._private.services.start_api_server", return_value=("", None)),
    ):
        ray.init("local", num_cpus=cpus, include_dashboard=False)
