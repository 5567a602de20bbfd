"""Every feature through each interface, in seconds, on 671 and on 34,389 records."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.explorer import on_themes
from benchmarks.formats import WRITERS
from benchmarks.harness import THEMATIC, Bench, Grid, compile_kernels, seconds, thematic
from benchmarks.terminal import Probe, explorer
from engine.catalog import searching
from engine.catalog.strategies import strategy
from engine.project import Project
from engine.sources import read_records

SIZES = {"small": "reviews/Triptans", "large": "ohsumed-34k"}
INTERFACES = ("Screen", "Command", "Python")
QUERY = "placebo AND pain"

Times = dict[str, list[float]]  # each feature's, in the order of `INTERFACES`


class Feature(NamedTuple):
    keys: list[str]  # from the first of all themes; the last key is timed
    command: list[object]
    call: Callable[[], object]


def run(bench: Bench) -> Iterator[Grid]:
    compile_kernels(bench)
    small, large = (_imports(bench, corpus) | _uses(bench, corpus) for corpus in SIZES.values())
    header = ["Feature", *(f"{interface}, {size}" for interface in INTERFACES for size in SIZES)]
    yield Grid(
        header,
        {
            name: [time for pair in zip(small[name], large[name], strict=True) for time in pair]
            for name in small
        },
    )


def _imports(bench: Bench, corpus: str) -> Times:
    def on_screen(path: Path, *until: str) -> float:
        with Probe([THEMATIC, path, "-p", bench.new_path()]) as probe:
            return probe.first_frame(*until)

    def from_python(path: Path, build: bool) -> None:
        with Project.open(bench.new_path(), create=True) as project:
            project.add(path)
            if build:
                project.build()

    times, records = {}, list(read_records(source := bench.corpus(corpus)))
    for name, write in WRITERS.items():
        write(records, path := bench.new_path("records"))
        imported = thematic("import", path, "--json", "-p", bench.new_path())
        assert imported.json["read"] == len(records), f"{name}: {imported.json}"
        in_python = seconds(lambda path=path: from_python(path, False), 1)
        times[f"Import {name}"] = [on_screen(path, r"Read \d"), imported.seconds, in_python]
    by_command = thematic("build", source, "-p", bench.new_path()).seconds
    times["Import and build"] = [on_screen(source), by_command, seconds(lambda: from_python(source, True), 1)]
    return times


def _features(project: Project, folder: Path) -> dict[str, Feature]:
    catalog = project.snapshot.catalog
    first = catalog.theme(catalog.summaries()[0].id)
    members = catalog.corpus.ids(first.members)
    record = members[0]
    return {
        "Search the records": Feature(
            ["f", QUERY, "enter"],
            ["documents", "--match", QUERY],
            lambda: project.search(QUERY),
        ),
        "Search the themes": Feature(
            ["F", "pain", "enter"], ["themes", "--match", "pain"], lambda: project.themes(match="pain")
        ),
        "Labels": Feature(
            ["]"],
            ["labels", first.id, "--focus", "drugs"],
            lambda: project.labels(first.id, "drugs"),
        ),
        "Groups against foci": Feature(
            ["1", "g", "2", "v"], ["matrix"], lambda: project.snapshot.labelling().overview()
        ),
        "Why a record is here": Feature(
            ["4", "w"],
            ["why", record, first.id],
            lambda: searching.why(catalog, int(first.members[0]), first.id),
        ),
        "Grow": Feature(["4", "s"], ["grow", "--doc", record], lambda: project.grow([record])),
        "Steer": Feature(["+"], ["steer", first.id, "--widen"], lambda: project.steer(first.id, widen=1)),
        "Analyse a theme": Feature(
            ["a"], ["analyse", "--theme", first.id], lambda: project.analyse(members, first.name)
        ),
        "Search strategy": Feature(
            ["Q"], ["query", first.id], lambda: strategy(catalog.corpus, first.members)
        ),
        "Map": Feature(["V"], ["figure", "map", folder / "map.svg"], lambda: project.figure("map")),
        "A theme's card": Feature(["i"], ["show", first.id], lambda: project.theme(first.id)),
        "Review a record": Feature(
            ["r", "y"],
            ["review", "set", record, "include"],
            lambda: project.review([record], "include"),
        ),
        "Export all as RIS": Feature(
            ["e", "enter", "G", "enter", "ctrl+u", str(folder / "screen.ris"), "enter"],
            ["export", folder / "command.ris"],
            lambda: project.export(folder / "python.ris", overwrite=True),
        ),
    }


def _uses(bench: Bench, corpus: str) -> Times:
    """The explorer and Python are timed once warm. A command is a whole process."""
    built = bench.project(corpus)
    for_python, for_commands = bench.copy(built), bench.copy(built)
    times = {}
    for name, feature in _features(Project.open(for_python), for_python.parent).items():
        with explorer(bench.copy(built)) as probe:
            on_themes(probe)
            on_screen = probe.finish(*feature.keys)
        feature.call()
        times[name] = [
            on_screen,
            thematic(*feature.command, "-p", for_commands).seconds,
            seconds(feature.call),
        ]
    return times
