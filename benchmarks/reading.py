"""Reading PubMed XML and MEDLINE text, beside pubmed_parser and Bio.Medline, and importing at two sizes."""

import gzip
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    Bench,
    Row,
    Skipped,
    Target,
    at_least,
    medians,
    process,
    thematic,
    times_as_long,
    times_faster,
)

# Each prints the records that it read and the CPU seconds that took, its imports apart.
_TIMED = "import sys, time; {}; t = time.process_time(); print(sum(1 for _ in {}), time.process_time() - t)"
_OURS = _TIMED.format(
    "import chardet, engine.sources.reading, lxml.etree; from engine.sources import read_records",
    "read_records(sys.argv[1])",
)
_PEERS = {
    "pubmed_parser": _TIMED.format("import pubmed_parser", "pubmed_parser.parse_medline_xml(sys.argv[1])"),
    "Bio.Medline": _TIMED.format(
        "from Bio import Medline", "Medline.parse(open(sys.argv[1], encoding='utf-8'))"
    ),
}


def _beside(bench: Bench, peer: str, path: Path) -> list[float]:
    pythons = (sys.executable, bench.peer_python)
    able = [
        python
        for python in pythons
        if not subprocess.run([python, "-c", f"import {peer}"], capture_output=True).returncode
    ]
    if not able:
        raise Skipped(f"{bench.peer_python} cannot import {peer}; install it there, or give --peer-python")
    counts = set()

    def cpu_seconds(python: str, program: str) -> float:
        count, seconds = process([python, "-c", program, path]).output.split()
        counts.add(count)
        return float(seconds)

    times = medians(
        lambda: cpu_seconds(sys.executable, _OURS), lambda: cpu_seconds(able[0], _PEERS[peer]), repeat=3
    )
    assert len(counts) == 1, f"the readers disagree on the number of records: {counts}"
    return times


def _medline(bench: Bench, copies: int) -> Path:
    """A real search's records over and over, each copy with identifiers and titles of its own."""
    text = gzip.decompress(bench.corpus("network-analysis-473").read_bytes()).decode()
    path = bench.new_path("records.nbib")
    with path.open("w", encoding="utf-8", newline="") as file:
        for copy in range(copies):
            numbered = re.sub(r"(?m)^PMID- \d*(\d{6})", rf"PMID- {copy + 100}\1", text)
            file.write(re.sub(r"(?m)^(TI  - |[AL]ID - 10\.\d+/)", rf"\g<1>{copy}-", numbered) + "\n")
    return path


def run(bench: Bench) -> Iterator[Row]:
    ours, theirs = _beside(bench, "Bio.Medline", _medline(bench, 60))
    yield Row("MEDLINE text, 28,380 records, CPU", ours, theirs, "Bio.Medline", target=times_as_long(1.5))
    ours, theirs = _beside(bench, "pubmed_parser", bench.corpus("pubmed-30k"))
    yield Row("PubMed XML, pubmed-30k, CPU", ours, theirs, "pubmed_parser", target=times_faster(2))


def growth(bench: Bench) -> Iterator[Row]:
    """`thematic import` of MEDLINE text and of PubMed XML, at one size and at ten times that."""
    for name, make, copies in (("MEDLINE text", _medline, 30), ("PubMed XML", _xml, 1)):
        usages = []
        for path in (make(bench, copies), make(bench, 10 * copies)):
            usages.append(thematic("import", path, "--json", "-p", bench.new_path()))
            path.unlink()
        small, large = usages
        work, beside = f"{name}, {large.json['read']:,} records", f"{small.json['read']:,} records"
        yield Row(f"{work}: CPU", large.cpu_seconds, small.cpu_seconds, beside, target=times_as_long(11))
        yield Row(
            f"{work}: memory", large.megabytes, small.megabytes, beside, "MB", Target(1.25, False, "as high")
        )


def _xml(bench: Bench, copies: int) -> Path:
    text = gzip.decompress(bench.corpus("pubmed-30k").read_bytes())
    start, end = text.index(b"<PubmedArticle>"), text.rindex(b"</PubmedArticleSet>")
    path = bench.new_path("records.xml.gz")
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(text[:start])
        for copy in range(1, copies + 1):
            file.write(
                re.sub(
                    rb'(<PMID Version="1">|<ArticleTitle>|"doi">10\.\d+/)',
                    rb"\g<1>%d" % (copy + 10),
                    text[start:end],
                )
            )
        file.write(text[end:])
    return path


def exports(bench: Bench) -> Iterator[Row]:
    """Real exports whose records, abstracts and first title are read as expected."""
    from engine.sources import read_records

    if not (listing := bench.data / "formats" / "expected.json").exists():
        raise Skipped(f"there is no {listing}")
    expected, right = json.loads(listing.read_text(encoding="utf-8")), 0
    for entry in expected:
        records = list(read_records(listing.parent / entry["file"]))
        found = len(records), sum(bool(record.abstract) for record in records), records[0].title or None
        right += found == (entry["records"], entry["with_abstract"], entry["first_title"])
    yield Row(f"Exports read right, of {len(expected)}", right, unit="", target=at_least(len(expected)))


def cores(bench: Bench) -> Iterator[Row]:
    """`thematic import` on two cores beside one, of one large file and of the same records in many."""
    medline = _medline(bench, 120)
    records, folder = medline.read_bytes().split(b"\nPMID- "), bench.new_path("parts")
    folder.mkdir()
    for start in range(0, len(records), 1000):
        part = b"\nPMID- ".join(records[start : start + 1000])
        (folder / f"{start:06}.nbib").write_bytes(b"PMID- " + part if start else part)

    def wall_seconds(path: Path, threads: int) -> float:
        return thematic("import", path, "--threads", threads, "-p", bench.new_path()).seconds

    works = {
        "MEDLINE text, one file": medline,
        "MEDLINE text, 57 files": folder,
        "PubMed XML": _xml(bench, 2),
    }
    for name, path in works.items():
        two, one = medians(partial(wall_seconds, path, 2), partial(wall_seconds, path, 1), repeat=1)
        yield Row(f"{name}: importing on two cores", two, one, "one core")


def round_trips(bench: Bench) -> Iterator[Row]:
    """Real exports that, written in their own format, keep every tagged line and read back the same."""
    from engine import Project

    def records(path: Path, export: Path | None = None) -> str:
        with Project.open(bench.new_path(), create=True) as project:
            project.add(path)
            if export:
                project.export(export)
            project.export(table := bench.new_path("records.jsonl"))
        return table.read_text(encoding="utf-8")

    suffixes = {"ris": "out.ris", "medline": "out.nbib"}
    paths = [path for kind in suffixes for path in sorted((bench.data / "formats" / kind).glob("*"))]
    if not paths:
        raise Skipped(f"{bench.data} has no exports")
    whole = same = 0
    for path in paths:
        export = bench.new_path(suffixes[path.parent.name])
        same += records(path, export) == records(export)
        written = " ".join(export.read_text(encoding="utf-8").split())
        lines = re.findall(r"(?m)^[A-Z][A-Z\d ]{3}- +\S.*", path.read_text(encoding="utf-8-sig"))
        whole += all(" ".join(line.split()) in written for line in lines)
    yield Row(f"Exports that keep every line, of {len(paths)}", whole, unit="", target=at_least(len(paths)))
    yield Row(f"Exports that come back the same, of {len(paths)}", same, unit="", target=at_least(len(paths)))
