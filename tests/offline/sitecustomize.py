"""Refuses every connection but loopback. Child processes load it because this folder is on PYTHONPATH."""

import ipaddress
import socket
import sys

refused = []


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "", "localhost"):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] != socket.gethostname():
        host = arguments[0]
    else:
        return
    if is_local(host):
        return
    # Connecting a datagram socket sends nothing. Dask does it to learn its own address, and copes.
    if event != "socket.connect" or arguments[0].type != socket.SOCK_DGRAM:
        refused.append(host)
    raise ConnectionRefusedError(f"Tests may reach only loopback, not {host}")


sys.addaudithook(guard)
