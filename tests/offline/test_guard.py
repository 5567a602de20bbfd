"""The guard is shown only the audit events of a connection, so nothing here opens a socket."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.offline.sitecustomize import refused

STREAM = SimpleNamespace(type=socket.SOCK_STREAM)


@pytest.mark.parametrize(
    "event",
    [("socket.connect", STREAM, ("192.0.2.1", 80)), ("socket.getaddrinfo", "example.invalid", 80, 0, 0, 0)],
)
def test_another_host_is_refused_and_remembered(event):
    with pytest.raises(ConnectionRefusedError):
        sys.audit(*event)
    assert refused.pop() in ("192.0.2.1", "example.invalid")


@pytest.mark.parametrize("address", [("127.0.0.1", 80), ("::1", 80, 0, 0), ("localhost", 80), "a.socket"])
def test_loopback_is_let_through(address):
    sys.audit("socket.connect", STREAM, address)
    assert not refused


def test_child_processes_are_guarded_too():
    code = "import sys; sys.audit('socket.gethostbyname', 'example.invalid')"
    child = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "only loopback" in child.stderr
