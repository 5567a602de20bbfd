"""Freeze a small project of the current format, with all that it shows: python -m tests.formats.freeze"""

import json
import os
import shutil
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.project import Project
from engine.sources import read_records
from engine.store.folder import FORMAT
from sample_data import SAMPLE

HERE = Path(__file__).parent


def contents(project):
    """What a person's records and work amount to, in a form that no storage format decides."""
    records, catalog = project.records, project.catalog

    def theme(row):
        full = catalog.theme(row.id)
        edits = [row.name, row.note, row.starred, row.hidden]
        return [
            row.id,
            *edits,
            full.core,
            project.ids(full),
            [term.term for term in full.terms],
            row.children,
        ]

    def work_of(reviewer):
        reviewing = project.reviewing.as_reviewer(reviewer)
        numbers = reviewing.spoken_of()
        marks, remarks = reviewing.marks(numbers).tolist(), map(reviewing.remarks, numbers.tolist())
        return [
            [*pair, each.note, each.tags]
            for *pair, each in zip(records.ids(numbers), marks, remarks, strict=True)
        ]

    shown = {
        "records": [[record.id, record.title, record.year] for record in project.search()],
        "first record": asdict(records.get(0)),
        "sources": [[source.name, source.report["read"]] for source in project.importing.sources()],
        "joined": records.ids(project.duplicates.joined()),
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
    project, records = Project.open(path, create=True), list(islice(read_records(SAMPLE), 150))
    project.importing.add_records(records[:140], "first")
    project.build()
    project.building.kmeans(3)
    project.building.analyse(project.records.numbers()[:100], "The first hundred")
    project.importing.add_records([*records[140:], replace(records[0], journal="Another")], "second")

    project.curating.edit("T1", name="Renamed", note="A note on a theme", starred=True)
    project.curating.hide("T2")
    project.curating.merge(["T3", "T4"], "Merged")
    grown = project.grow(project.ids(project.theme("T1"))[0]).themes[0]
    project.curating.save(
        project.growing.steer(grown, ban=[grown.terms[0].term], lock_in=[records[5].id]).themes[0]
    )
    project.grow(terms=project.theme("T2").terms[0].term, soft=True)

    a, b = map(project.reviewing.as_reviewer, "AB")
    a.remark([0, 1], decision="include", note="A note on a record", tags=["trial"])
    a.decide([2], "exclude", "1")
    a.decide([3], "maybe")
    a.undo()
    b.decide([0], "exclude")
    with TemporaryDirectory() as scratch:
        words = Path(scratch, "words.txt")
        words.write_text("\n".join(t.term[:-3] for t in project.theme("T1").terms if t.term.endswith("!!t")))
        project.labelling.add_focus("Mine", words)
    return project


if __name__ == "__main__":
    os.environ["THEMATIC_REVIEWER"] = "A"
    folder = HERE / str(FORMAT)
    if folder.exists():
        raise SystemExit(f"Format {FORMAT} is frozen already.")
    folder.with_suffix(".json").write_text(json.dumps(contents(make(folder))) + "\n", encoding="utf-8")
    shutil.rmtree(folder / "cache")
    for litter in [*folder.rglob("*.lock"), *folder.glob("*-journal")]:
        litter.unlink()
