"""Through OpenSSH, on a link of 256 kbit/s with a round trip of 150 ms, at 120×40."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import THEMATIC, Bench, Row, Skipped, at_most, check, times_as_long
from benchmarks.link import Link, slow_link
from benchmarks.terminal import Probe

HELD_SECONDS, REPEATS_PER_SECOND, IDLE_SECONDS = 5, 30, 5
ENDINGS = {"a dropped link": None, "SIGHUP": signal.SIGHUP, "SIGTERM": signal.SIGTERM}
_QUIET = 0.7
# Each mode that the explorer switches on, and the sequence that switches it off.
_MODES = {b"\x1b[?1049h": b"\x1b[?1049l", b"\x1b[?1000h": b"\x1b[?1000l", b"\x1b[?25l": b"\x1b[?25h"}


class Remote:
    """The explorer on the far side of the link, in a shell that outlives it."""

    def __init__(self, link: Link, project: Path, in_tmux: bool) -> None:
        self.link, self.in_tmux = link, in_tmux
        self._folder = folder = project.parent
        self._tmux = ["tmux", "-u", "-f", os.devnull, "-S", str(folder / "tmux")]
        settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("XDG_")]
        start = shlex.join(["env", "LANG=C.UTF-8", *settings, THEMATIC, str(project)])
        start = shlex.join(["sh", "-c", f"echo $$ > pid; exec {start}"])
        self._script = (
            f"cd {shlex.quote(str(folder))}; stty -g >before; {start}; stty -g >after; echo ended; cat"
        )

    @contextmanager
    def connect(self) -> Iterator[Probe]:
        command = ["sh", "-c", self._script]
        if self.in_tmux:
            command = [*self._tmux, "new-session", "-A", "-s", "main", *command, ";", "set", "status", "off"]
        with Probe(self.link.ssh(shlex.join(command))) as probe:
            probe.wait_for("Documents")
            probe.settle(2)
            yield probe

    @property
    def pid(self) -> int:
        return int((self._folder / "pid").read_text())

    def seconds_to_end(self, limit: float = 10) -> float:
        started, stat = time.perf_counter(), Path(f"/proc/{self.pid}/stat")
        try:
            while stat.read_text().rpartition(")")[2].split()[0] != "Z":
                if time.perf_counter() > started + limit:
                    os.kill(self.pid, signal.SIGKILL)
                time.sleep(0.01)
        except OSError:
            pass
        return time.perf_counter() - started

    def terminal_is_restored(self, probe: Probe) -> bool:
        probe.wait_for("ended")
        if (self._folder / "before").read_text() != (self._folder / "after").read_text():
            return False
        if self.in_tmux:
            return self.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}") == "001"
        return all(probe.output.rfind(off) > probe.output.rfind(on) for on, off in _MODES.items())

    def tmux(self, *arguments: str) -> str:
        return subprocess.run([*self._tmux, *arguments], capture_output=True, text=True).stdout.strip()

    def close(self) -> None:
        self.link.relay.drop()
        self.tmux("kill-server")
        self.seconds_to_end()


def run(bench: Bench) -> Iterator[Row]:
    if not shutil.which("tmux"):
        raise Skipped("it needs tmux")
    with slow_link(bench.new_path().parent) as link:
        for in_tmux in (False, True):
            remote = Remote(link, bench.copy(bench.project("abstracts-15k")), in_tmux)
            try:
                for row in (*_traffic(remote), *_endings(remote)):
                    row.work = f"{'In tmux' if in_tmux else 'Plain'}: {row.work}"
                    yield row
            finally:
                remote.close()


def _traffic(remote: Remote) -> Iterator[Row]:
    with remote.connect() as probe:
        probe.answer("1", "down", "2", quiet=_QUIET)
        for pane, key in (("Themes", "2"), ("Documents", "4")):
            probe.press(key)
            probe.settle(_QUIET)
            lag = _lag_after_holding(probe)
            probe.press("2")
            probe.settle(_QUIET)
            step = probe.median_answer(["up"] * 3, _QUIET)
            work = f"the screen is still, after ↓ held for {HELD_SECONDS} s in {pane}"
            yield Row(work, lag, step, "one step to the next theme", target=times_as_long(2))
        before = remote.link.relay.carried
        time.sleep(IDLE_SECONDS)
        yield Row(
            f"sent in {IDLE_SECONDS} idle seconds",
            remote.link.relay.carried - before,
            unit="B",
            target=at_most(0),
        )
    remote.close()


def _lag_after_holding(probe: Probe) -> float:
    started = time.perf_counter()
    for repeat in range(HELD_SECONDS * REPEATS_PER_SECOND):
        while (wait := started + repeat / REPEATS_PER_SECOND - time.perf_counter()) > 0:
            probe.read(wait)
        probe.press("down")
    released = time.perf_counter()
    probe.settle(1)
    return max(probe.arrived - released, 0)


def _place(probe: Probe) -> list[str]:
    """Each pane's row under the cursor and its number. The pane that has the keys has a heavy border."""
    return sorted(re.findall(r"[│┃]›[^│┃]*|[\d,]+ of [\d,]+ [┘┛]", probe.text))


def _endings(remote: Remote) -> Iterator[Row]:
    for ending, number in ENDINGS.items():
        name = f"Named before {ending}"
        with remote.connect() as probe:
            probe.answer("2", "up", "n", quiet=_QUIET)
            probe.answer("ctrl+u", name, "enter", quiet=_QUIET)
            probe.answer("4", "down", quiet=_QUIET)
            left = _place(probe)
            if number:
                os.kill(remote.pid, number)
            else:
                remote.link.relay.drop()
            # It is tmux's job to keep the explorer running when the link drops.
            if number or not remote.in_tmux:
                yield Row(f"the process is gone after {ending}", remote.seconds_to_end(), target=at_most(2))
            if number:
                yield check(f"the terminal is restored after {ending}", remote.terminal_is_restored(probe))
                remote.close()
        with remote.connect() as probe:
            same = _place(probe) == left and name in probe.text
            yield check(f"the same place, with its edit, after {ending}", same)
        remote.close()
