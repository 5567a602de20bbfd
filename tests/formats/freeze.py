"""Freeze a small project of the current format, with all that it shows: python -m tests.formats.freeze"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.corpus.joins import joined_records
from engine.project import Project
from engine.review import deciding
from engine.sources import read_records
from engine.store.folder import FORMAT
from sample_data import SAMPLE

HERE = Path(__file__).parent


def contents(project):
    """What a person's records and work amount to, in a form that no storage format decides."""
    now = project.refresh()
    corpus, catalog = now.corpus, now.catalog

    def theme(row):
        full = project.theme(row.id)
        edits = [row.name, row.note, row.starred, row.hidden]
        return [row.id, *edits, full.core, full.members, [term.term for term in full.terms], row.children]

    def work_of(reviewer):
        seen = now.review.seen_by(reviewer)
        numbers = seen.spoken_of()
        marks, remarks = seen.codes()[numbers].tolist(), map(seen.summary, numbers.tolist())
        rows = zip(corpus.ids(numbers), marks, remarks, strict=True)
        return [[*pair, each.note, each.tags] for *pair, each in rows if each]

    shown = {
        "records": [[record.id, record.title, record.year] for record in project.search()],
        "first record": asdict(corpus.get(0)),
        "sources": [[source.name, source.report["read"]] for source in corpus.sources],
        "joined": corpus.ids(joined_records(corpus)),
        "levels": {
            level: list(map(theme, catalog.summaries(level, hidden=True)))
            for level in ("overview", "1", "6", "k-means", "mine")
        },
        "selection": list(map(theme, catalog.selection("S1").summaries())),
        "decisions": {reviewer: work_of(reviewer) for reviewer in "AB"},
        "own focus": [[label.label, label.documents] for label in project.labels("T1", "Mine")],
    }
    return json.loads(json.dumps(shown))


def make(path):
    project, records = Project.open(path, create=True), list(islice(read_records(SAMPLE), 600))
    project.add(records[:590])
    project.build()
    project.kmeans(3)
    project.analyse([record.id for record in records[:400]], "The first four hundred")
    project.add([*records[590:], replace(records[0], journal="Another")])
    project.join(records[10].id, records[11].id)
    project.set_apart(records[12].id, records[13].id)

    project.edit("T1", name="Renamed", note="A note on a theme", starred=True)
    project.edit("T2", hidden=True)
    project.merge_themes(["T3", "T4"], "Merged")
    grown = project.grow(project.theme("T1").members[0]).themes[0]
    project.steer(grown.id, ban=grown.terms[-1].term, lock_in=records[5].id)
    project.grow(terms=project.theme("T2").terms[0].term, soft=True)

    def remark(reviewer, numbers, **said):
        project.apply(deciding.remark(project.snapshot.review, reviewer, numbers, **said), author=reviewer)

    remark("A", [0, 1], decision="include", note="A note on a record", tags=["trial"])
    remark("A", [2], decision="exclude", reason="1")
    remark("A", [3], decision="maybe")
    project.apply(deciding.undo(project.snapshot.review, "A").event)
    remark("B", [0], decision="exclude")
    with TemporaryDirectory() as scratch:
        words = Path(scratch, "words.txt")
        words.write_text("\n".join(term.text for term in project.theme("T1").terms))
        command("focus", "add", "Mine", words, "-p", path)
    return Project.open(path)


def command(*arguments):
    subprocess.run([Path(sys.executable).with_name("thematic"), *arguments], check=True)


if __name__ == "__main__":
    os.environ["THEMATIC_REVIEWER"] = "A"
    folder = HERE / str(FORMAT)
    if folder.exists():
        raise SystemExit(f"Format {FORMAT} is frozen already.")
    folder.with_suffix(".json").write_text(json.dumps(contents(make(folder))) + "\n", encoding="utf-8")
    shutil.rmtree(folder / "cache")
    for litter in [*folder.rglob("*.lock"), *folder.glob("*-journal")]:
        litter.unlink()
