"""Waiting on conditions, never on the clock."""

import itertools
import os
import socket
import time
from contextlib import suppress

_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = range(22_000, 22_500, 2)
_ports = itertools.cycle([port + 500 * (_WORKER % 20) for port in _PORTS])


def wait_for(predicate, timeout=30, what=None):
    """Returns the predicate's first true value."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (result := predicate()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up after {timeout} s: {what() if callable(what) else what or predicate}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return result


def free_port():
    """Returns a port that stays free, and keeps the next one for a camera's page.

    Each worker has its own ports, below those that the system hands to any socket that asks.
    """
    for port in itertools.islice(_ports, len(_PORTS)):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("every port of this worker is in use")


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
