"""Duplicates in labelled searches, beside BibDedupe."""

import csv
import gzip
import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row, Skipped, at_least, at_most, process, thematic, times_faster

PEER = Path(__file__).parent / "peers" / "bibdedupe.py"


def run(bench: Bench) -> Iterator[Row]:
    tables = sorted((bench.data / "duplicates").glob("*.csv.gz"))
    if not tables:
        raise Skipped(f"{bench.data} has no labelled duplicates")
    if subprocess.run([bench.peer_python, "-c", "import bib_dedupe"], capture_output=True).returncode:
        raise Skipped("the peers' Python lacks bib-dedupe")
    ours, theirs = Counter(), Counter()
    for table in tables:
        ids, paper = _labels(table)
        project = bench.new_path()
        seconds = thematic("import", table, "-p", project).seconds
        groups = defaultdict(list)
        for row in thematic("duplicates", "--joined", "--json", "-p", project).json:
            groups[row["id"]].append(ids[row["row"]])
        queued = len(thematic("duplicates", "--json", "-p", project).json)
        ours.update(_score(groups.values(), paper), seconds=seconds, queued=queued)
        ours["duplicates"] += len(paper) - len(set(paper.values()))
        peer = process([bench.peer_python, PEER, table], cwd=bench.scratch)
        theirs.update(_score(peer.json, paper), seconds=peer.seconds)
    joined = f"Joined, of {ours['duplicates']:,}"
    yield Row(joined, ours["joined"], theirs["joined"], "BibDedupe", unit="", target=at_least(1545))
    yield Row("Joined wrongly", ours["wrong"], theirs["wrong"], "BibDedupe", unit="", target=at_most(0))
    yield Row("Pairs queued", ours["queued"], unit="", target=at_most(120))
    yield Row("Reading and joining", ours["seconds"], theirs["seconds"], "BibDedupe", target=times_faster(10))


def _labels(table: Path) -> tuple[list[str], dict[str, str]]:
    """The table's ids in order, and for each the first id of its paper."""
    csv.field_size_limit(2**30)
    with gzip.open(table, "rt", encoding="utf-8", newline="") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    with gzip.open(table.with_name(table.name.replace(".csv", ".groups.json")), "rt") as file:
        groups = json.load(file)
    return ids, {name: name for name in ids} | {name: group[0] for group in groups for name in group}


def _score(groups: Iterable[list[str]], paper: dict[str, str]) -> Counter:
    """A group is wrong once for each further paper that it takes in."""
    score = Counter()
    for group in groups:
        papers = len({paper[name] for name in group})
        score.update(joined=len(group) - papers, wrong=papers - 1)
    return score
