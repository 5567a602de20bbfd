"""`thematic demo`, installed by pip outside the checkout."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import REPOSITORY, Bench, Row, Skipped, check, process
from benchmarks.terminal import Probe

# Each Python meets both sources, and each source is tried read-only once.
TRIALS = (
    ("3.11", "wheel", False),
    ("3.13", "wheel", True),
    ("3.11", "git URL", True),
    ("3.13", "git URL", False),
)
# Root writes past permissions unless it gives that power up.
_AS_A_USER = (
    ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
)


def run(bench: Bench) -> Iterator[Row]:
    if missing := [version for version, *_ in TRIALS if not shutil.which(f"python{version}")]:
        raise Skipped(f"it needs python{missing[0]} on the PATH")
    url, wheels = f"git+{REPOSITORY.as_uri()}", bench.new_path("wheels")
    process([sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", wheels, url])
    [wheel] = wheels.iterdir()
    yield Row("Size of the wheel", wheel.stat().st_size / 1e6, unit="MB")

    for version, source, read_only in TRIALS:
        venv = bench.new_path("venv")
        process([f"python{version}", "-m", "venv", venv])
        process([venv / "bin" / "pip", "install", wheel if source == "wheel" else url])
        work = f"Python {version}, from a {source}{', read-only' if read_only else ''}"
        try:
            if read_only:
                subprocess.run(["chmod", "-R", "a-w", venv], check=True)
            installed = set(venv.rglob("*"))
            works = _demo_works(venv / "bin" / "thematic", bench.new_path().parent)
            yield check(work, works and not (read_only and set(venv.rglob("*")) != installed))
        finally:
            subprocess.run(["chmod", "-R", "u+w", venv], check=True)
            shutil.rmtree(venv)


def _demo_works(command: Path, home: Path) -> bool:
    """It builds, shows the themes under Drugs, grows a theme, and quits without an error."""
    folders = {f"XDG_{name}_HOME": str(home / name) for name in ("CONFIG", "STATE", "DATA", "CACHE")}
    with Probe([*_AS_A_USER, command, "demo"], cwd=home, env=folders | {"HOME": str(home)}) as demo:
        demo.first_frame()
        demo.answer("]", until="(?i)zidovudine|pentamidine")
        demo.answer("4", "s", until="My themes +1")
        demo.press("ctrl+q")
        return demo.wait() == 0
