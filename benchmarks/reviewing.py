"""From a decision's key to the next record, on 64,000 records, while the queue learns."""

import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import rispy

from benchmarks.explorer import PRESSES, STEP, on_themes
from benchmarks.harness import LARGE, Bench, Row, Skipped, at_least, process, thematic, times_as_long
from benchmarks.terminal import explorer
from engine.project import Project
from engine.review import bulk
from engine.review.deciding import remark
from engine.sources import read_records

_ASREVIEW = """
import json, sys
from asreview.data.ris import RISReader
print(json.dumps([(r.title, r.abstract, r.doi) for r in RISReader.read_records(sys.argv[1], "exported")]))
"""


def run(bench: Bench) -> Iterator[Row]:
    with explorer(bench.copy(bench.project(*LARGE))) as probe:
        on_themes(probe)
        step = probe.median_answer(["down"] * PRESSES)
        probe.answer("g", "r")
        for order, switch in ("theme order", ""), ("the learning queue", "l"):
            probe.press(switch)
            probe.rest()
            yield Row(f"In {order}", probe.median_answer("ynnn" * 5), step, STEP, target=times_as_long(2))


def _screened(bench: Bench, corpus: str) -> Path:
    """A copy of the project with two reviewers' decisions of each kind, notes and a bulk exclusion."""
    path = bench.copy(bench.project(corpus))
    project = Project.open(path)
    catalog = project.snapshot.catalog
    first, *_, last = (catalog.theme(row.id) for row in catalog.summaries()[:5])

    def say(name: str, numbers: Sequence[int], **said: Any) -> None:
        project.apply(remark(project.snapshot.review, name, numbers, **said), author=name)

    me, members = project.reviewer, first.members[:60].tolist()
    for place, number in enumerate(members):
        for name, last_include in (me, 40), ("B", 34):
            say(name, [number], decision="exclude" if place % 2 or place > last_include else "include")
    say(me, members[:4:2], decision="exclude", reason="4", stage="full-text", note="A note", tags=["a"])
    say(me, members[4:16:2], decision="include", stage="full-text")
    taken = bulk.taken(project.snapshot.seen, catalog, last)
    project.apply(bulk.exclude(project.snapshot.review, me, taken.numbers, last.name))
    return path


def ris(bench: Bench) -> Iterator[Row]:
    """The share of exported RIS records that are read back with the same title, abstract and DOI."""

    def plain(rows: object) -> list[list[list[str]]]:
        return [[(text or "").lower().split() for text in row] for row in rows]

    for corpus in "network-analysis-473", "pubmed-30k":
        project, file = _screened(bench, corpus), bench.new_path("export.ris")
        thematic("export", file, "-p", project)
        batches = Project.open(project).snapshot.corpus.batches()
        written = plain((r.title, r.abstract, r.doi) for _, records in batches for r in records)
        readings = {
            "our own import": [(r.title, r.abstract, r.doi) for r in read_records(file)],
            "rispy": [map(e.get, ("title", "abstract", "doi")) for e in rispy.load(file, encoding="utf-8")],
        }
        # ASReview leaves a cache in its working directory.
        finder = [bench.peer_python, "-c", "import asreview"]
        if subprocess.run(finder, capture_output=True, cwd=bench.scratch).returncode:
            raise Skipped(
                f"{bench.peer_python} cannot import asreview; install it there, or give --peer-python"
            )
        readings["ASReview"] = process([bench.peer_python, "-c", _ASREVIEW, file], cwd=bench.scratch).json
        for reader, rows in readings.items():
            same = sum(a == b for a, b in zip(written, plain(rows), strict=False)) / max(
                len(written), len(rows)
            )
            yield Row(f"{len(written):,} records, by {reader}", same, unit="", target=at_least(1))
