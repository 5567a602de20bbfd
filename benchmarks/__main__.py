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
from pathlib import Path

from benchmarks import report
from benchmarks.harness import REPOSITORY, Bench, Grid, Row, Skipped

# A name is a module, whose `run` yields rows, or MODULE.FUNCTION. These take minutes each.
SLOW = ("build.lda", "build.bertopic", "quality.lda", "million", "install", "kills")


def quick_names() -> list[str]:
    sources = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    found = [path.stem for path in sources if "\ndef run(" in path.read_text(encoding="utf-8")]
    return [name for name in found if name not in SLOW]


def load(name: str) -> tuple[str, Callable[[Bench], Iterator[Row | Grid]]]:
    module_name, _, function = name.partition(".")
    module = import_module(f"benchmarks.{module_name}")
    benchmark = getattr(module, function or "run")
    about = (benchmark.__doc__ if function else module.__doc__) or name
    return about.splitlines()[0].rstrip("."), benchmark


def print_benchmark(name: str, bench: Bench) -> bool:
    """Whether it ran without an error and met its targets."""
    started, good = time.perf_counter(), True
    try:
        title, benchmark = load(name)
        print(f"\n### {title} (`{name}`)\n", flush=True)
        for place, row in enumerate(benchmark(bench)):
            if isinstance(row, Grid):
                print(report.grid(row), flush=True)
            else:
                print(*[report.HEADER] * (place == 0), report.markdown(row), sep="\n", flush=True)
                good &= row.met
    except Skipped as reason:
        print(f"\nSkipped: {reason}")
    except Exception:
        traceback.print_exc()
        good = False
    print(f"({name} took {time.perf_counter() - started:.0f} s)", file=sys.stderr)
    return good


def compile_as_pip_does() -> None:
    """Otherwise a start-up may be timed compiling its source."""
    ours = [REPOSITORY / package for package in ("engine", "thematic_tui", "sample_data")]
    for folder in (*ours, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)


def main() -> None:
    quick = quick_names()
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=f"By default: {' '.join(quick)}. Only when named, or with `all`: {' '.join(SLOW)}.",
    )
    parser.add_argument("names", nargs="*", default=quick, help="the benchmarks to run")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds corpora/")
    parser.add_argument("--keep", type=Path, help="keep built projects here, and use those that are there")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has the slow peers")
    arguments = parser.parse_args()
    names = [*quick, *SLOW] if arguments.names == ["all"] else arguments.names
    if unknown := [name for name in names if name.partition(".")[0] not in (*quick, *SLOW)]:
        parser.error(f"no benchmark is called {unknown[0]}. {parser.epilog}")

    compile_as_pip_does()
    with tempfile.TemporaryDirectory(prefix="thematic-benchmarks-") as scratch:
        # Neither the user's keys nor their list of recent projects takes part.
        for folder in ("CONFIG", "STATE", "DATA"):
            os.environ[f"XDG_{folder}_HOME"] = f"{scratch}/{folder.lower()}"
        kept = (arguments.keep or Path(scratch)).resolve()
        kept.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments.data.resolve(), Path(scratch), kept, arguments.peer_python)
        print(report.machine())
        results = [print_benchmark(name, bench) for name in names]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
