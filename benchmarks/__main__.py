"""Time Thematic beside its peers, and print Markdown tables of ratios and targets."""

import argparse
import compileall
import os
import sys
import sysconfig
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from benchmarks import report
from benchmarks.harness import REPOSITORY, Bench, Grid, Row, Skipped

# A name is a module, whose `run` yields rows, or MODULE.FUNCTION.
GROUPS = {
    "timed": (
        "seeds",
        "build",
        "build.paper",
        "explorer",
        "maps",
        "explorer.held_log",
        "explorer.beside_release",
        "commands",
        "demo",
        "growing",
        "labels",
        "reviewing",
        "reading",
        "reading.cores",
        "breadth",
        "duplicates",
    ),
    "slow": (
        "million",
        "threads",
        "cluster",
        "million.ten",
        "build.kmeans",
        "build.lda",
        "build.bertopic",
        "reading.growth",
    ),
    # These hold on a busy machine too.
    "scores": (
        "quality",
        "quality.shape",
        "subjects",
        "growing.judged",
        "on_subject",
        "growing.classes",
        "growing.strategies",
        "maps.trust",
        "labels.mentions",
        "labels.senses",
        "labels.comparing",
        "screening",
        "screening.stopping",
        "screening.other_starts",
        "language",
        "reading.exports",
        "reading.round_trips",
        "quality.lda",
    ),
    "checks": ("ssh", "install", "fetching", "kills", "reviewing.ris", "maps.report"),
}


def load(name: str) -> tuple[str, Callable[[Bench], Iterator[Row | Grid]]]:
    module_name, _, function = name.partition(".")
    module = import_module(f"benchmarks.{module_name}")
    benchmark = getattr(module, function or "run")
    about = (benchmark.__doc__ if function else module.__doc__) or name
    return about.splitlines()[0].rstrip("."), benchmark


def print_benchmark(name: str, bench: Bench, page: Path | None) -> bool:
    """Whether it ran without an error and met its targets."""
    started, rows = time.perf_counter(), []
    try:
        title, benchmark = load(name)
        print(f"\n### {title} (`{name}`)\n", flush=True)
        for row in benchmark(bench):
            rows.append(row)
            print(report.markdown(row, first=len(rows) == 1), flush=True)
    except Skipped as reason:
        print(f"Skipped: {reason}")
        return True
    except Exception:
        traceback.print_exc()
        return False
    print(f"({name} took {time.perf_counter() - started:.0f} s)", file=sys.stderr)
    if page:
        report.replace(page, name, report.table(rows))
    return all(isinstance(row, Grid) or row.met for row in rows)


def compile_as_pip_does() -> None:
    """Otherwise a start-up may be timed compiling its source."""
    ours = [REPOSITORY / package for package in ("engine", "thematic_tui", "sample_data")]
    for folder in (*ours, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=" ".join(f"`{group}` is {', '.join(names)}." for group, names in GROUPS.items()),
    )
    parser.add_argument(
        "names", nargs="*", default=["timed"], help="benchmarks, groups or `all`; by default, `timed`"
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds corpora/")
    parser.add_argument("--keep", type=Path, help="keep built projects here, and use those that are there")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has the slow peers")
    parser.add_argument("--write", type=Path, metavar="PAGE", help="put each table in its place on this page")
    parser.add_argument("--records", type=int, metavar="N", help="the size of generated collections")
    arguments = parser.parse_args()
    groups = GROUPS | {"all": tuple(chain(*GROUPS.values()))}
    names = [name for given in arguments.names for name in groups.get(given, [given])]
    if unknown := [name for name in names if not find_spec(f"benchmarks.{name.partition('.')[0]}")]:
        parser.error(f"no benchmark is called {unknown[0]}. {parser.epilog}")

    compile_as_pip_does()
    with tempfile.TemporaryDirectory(prefix="thematic-benchmarks-") as scratch:
        # Neither the user's keys nor their list of recent projects takes part.
        for folder in ("CONFIG", "STATE", "DATA"):
            os.environ[f"XDG_{folder}_HOME"] = f"{scratch}/{folder.lower()}"
        kept = (arguments.keep or Path(scratch)).resolve()
        kept.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments.data.resolve(), Path(scratch), kept, arguments.peer_python, arguments.records)
        print(f"{report.machine()} Load at the start: {os.getloadavg()[0]:.1f}.")
        if arguments.write:
            report.replace(arguments.write, "machine", [report.machine()])
        results = [print_benchmark(name, bench, arguments.write) for name in names]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
