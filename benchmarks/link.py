"""An OpenSSH server with keys of its own, and a slow link to it. Both listen on loopback alone."""

import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from benchmarks.harness import Skipped

LOOPBACK = "127.0.0.1"
BITS_PER_SECOND, ROUND_TRIP = 256_000, 0.15


class Relay:
    """Carries connections at the link's rate. Its queue has no end, so a backlog shows as delay."""

    def __init__(self, far_port: int) -> None:
        self._far_port = far_port
        self._listener = socket.create_server((LOOPBACK, 0))
        self._ends: list[socket.socket] = []
        self.port = self._listener.getsockname()[1]
        self.carried = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection((LOOPBACK, self._far_port))
                self._ends += [near, far]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    packets: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
                    threading.Thread(target=self._receive, args=(source, packets), daemon=True).start()
                    threading.Thread(target=self._deliver, args=(packets, sink), daemon=True).start()

    def _receive(self, source: socket.socket, packets: SimpleQueue) -> None:
        sent = 0.0
        with suppress(OSError):
            while packet := source.recv(1400):
                self.carried += len(packet)
                sent = max(sent, time.monotonic()) + 8 * len(packet) / BITS_PER_SECOND
                packets.put((sent + ROUND_TRIP / 2, packet))
        packets.put((0, b""))

    def _deliver(self, packets: SimpleQueue, sink: socket.socket) -> None:
        with suppress(OSError):
            for due, packet in iter(packets.get, (0, b"")):
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(packet)
            sink.shutdown(socket.SHUT_WR)

    def drop(self) -> None:
        while self._ends:
            with self._ends.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._ends.append(self._listener)
        self.drop()


class Link:
    def __init__(self, folder: Path, relay: Relay) -> None:
        self.folder, self.relay = folder, relay

    def ssh(self, command: str) -> list[str]:
        """The client's command line. It reads none of the user's settings or keys."""
        options = {
            "IdentityFile": self.folder / "user",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "UserKnownHostsFile": self.folder / "known_hosts",
            "StrictHostKeyChecking": "yes",
            "HostKeyAlias": "benchmark",
            "BatchMode": "yes",
            "Port": self.relay.port,
        }
        return [
            "ssh",
            "-F",
            "none",
            "-tt",
            *(f"-o{name}={value}" for name, value in options.items()),
            LOOPBACK,
            command,
        ]


@contextmanager
def slow_link(folder: Path) -> Iterator[Link]:
    if not (sshd := shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")):
        raise Skipped("it needs OpenSSH's sshd")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known_hosts").write_text(f"benchmark {(folder / 'host.pub').read_text()}")
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    (folder / "sshd_config").write_text(
        f"ListenAddress {LOOPBACK}:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "AuthenticationMethods publickey\nStrictModes no\nPidFile none\nDisableForwarding yes\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # its service makes this, and root's sshd needs it
    log = folder / "sshd.log"
    with subprocess.Popen([sshd, "-D", "-f", folder / "sshd_config", "-E", log]) as server:
        relay = Relay(port)
        try:
            while not (log.exists() and "listening" in log.read_text()):
                if server.poll() is not None:
                    raise RuntimeError(f"sshd did not start: {log.read_text()}")
                time.sleep(0.05)
            yield Link(folder, relay)
        finally:
            relay.close()
            server.terminate()
