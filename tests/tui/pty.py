"""A program on a real pseudo-terminal, read through a terminal emulator."""

import os
import re
import select
import struct
import subprocess
import sys
import time

import pyte
import pytest

fcntl = pytest.importorskip("fcntl")
termios = pytest.importorskip("termios")

KEYS = {
    "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "pageup": "\x1b[5~",
    "pagedown": "\x1b[6~", "enter": "\r", "tab": "\t", "escape": "\x1b", "space": " ", "ctrl+c": "\x03",
    "ctrl+p": "\x10", "ctrl+q": "\x11", "ctrl+u": "\x15",
}  # fmt: skip
THEMATIC = [sys.executable, "-c", "from thematic_tui.cli import main; main()"]
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>=]\d*u|\x1b\[\?\d+\$p")


class Terminal:
    """`with Terminal([*THEMATIC, path]) as terminal:`. Leaving the block kills the program."""

    def __init__(self, argv, *, size=(120, 40), env=None, cwd=None, controlling=True):
        self.output = bytearray()
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.fd, far_end = os.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        left_out = ("COLUMNS", "LINES", "NO_COLOR", "COLORTERM", "TMUX")
        inherited = {name: value for name, value in os.environ.items() if name not in left_out}
        self.child = subprocess.Popen(
            [str(part) for part in argv],
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            cwd=cwd,
            env=inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
            start_new_session=True,
            # Without a controlling terminal, a hang-up sends no SIGHUP.
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        os.close(far_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.hang_up()

    @property
    def text(self):
        """What is on the screen, as of the last read."""
        return "\n".join(line.rstrip() for line in self._screen.display)

    def read(self, timeout):
        """Take in what arrives within the time, and return it."""
        if not select.select([self.fd], [], [], timeout)[0]:
            return b""
        try:
            chunk = os.read(self.fd, 1 << 16)
        except OSError:  # the program has gone
            return b""
        self.output += chunk
        self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", chunk))
        return chunk

    def wait_for(self, pattern, timeout=60):
        """Read until the screen shows a text or matches a compiled pattern; return the match."""
        pattern = re.compile(re.escape(pattern)) if isinstance(pattern, str) else pattern
        deadline = time.monotonic() + timeout
        while not (match := pattern.search(self.text)):
            ended = not self.read(0.1) and self.child.poll() is not None
            assert not ended and time.monotonic() < deadline, f"never showed {pattern.pattern}:\n{self.text}"
        return match

    def settle(self, quiet=0.3):
        while self.read(quiet):
            pass

    def press(self, *keys):
        """Send named keys, or any text."""
        for key in keys:
            os.write(self.fd, KEYS.get(key, key).encode())
            if key == "escape":  # or it would be read as Alt with the next key
                time.sleep(0.2)

    def resize(self, columns, lines):
        self._screen.resize(lines, columns)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))

    def wait(self, timeout=30):
        """The exit status, once the program has ended."""
        deadline = time.monotonic() + timeout
        while self.child.poll() is None and time.monotonic() < deadline:
            if self.fd < 0 or not self.read(0.02):
                time.sleep(0.01)
        if self.fd >= 0:
            self.settle(0)
        return self.child.wait(0)

    def hang_up(self):
        """Close our end, as sshd does when the link drops."""
        if self.fd >= 0:
            os.close(self.fd)
            self.fd = -1

    def kill(self):
        self.child.kill()
        self.child.wait()
