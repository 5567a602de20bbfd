"""An import: each source is staged apart, and then all become records in one transaction.

So one that is cancelled, refused or killed leaves nothing in the project.
"""

import json
import time
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from engine.corpus.corpus import Corpus
from engine.corpus.forming import Former, forming
from engine.corpus.intake import settle
from engine.corpus.reconciling import reconcile
from engine.corpus.schema import FIELDS, FIRST_NEW
from engine.corpus.sources import Source, read_sources
from engine.corpus.staging import Staged, Supply, stage
from engine.jobs import Job, usable_cores
from engine.sources.reading import Reading
from engine.sources.report import Report
from engine.store.database import Database
from engine.store.folder import Folder
from engine.store.log import Log
from engine.store.scratch import scratch


def take(
    folder: Folder, log: Log, supplies: Sequence[Supply], job: Job, *, mark_new: bool, **facts: Any
) -> Report:
    """If one supply cannot be read at all, none is added. `facts` go into the report."""
    folder.require_writable()
    with scratch(folder.path) as temporary:
        path = temporary / "staged.sqlite"
        staged = stage(supplies, path, job, usable_cores())
        with forming(folder, staged=path) as former, former.db.cancellable(job):
            if mark_new and former.fact(FIRST_NEW) is None:
                former.set_fact(FIRST_NEW, former.next_number("records"))
            for each in staged:
                each.report.facts = facts
                _take(former, each, job)
            reconcile(former, log)
            job.check()
    return Report.total([each.report for each in staged])


def set_removed(folder: Folder, source: int, removed: bool) -> None:
    with forming(folder) as former:
        former.set_removed(source, removed)


def mark_seen(folder: Folder) -> None:
    with forming(folder) as former:
        former.set_fact(FIRST_NEW, None)


def status(corpus: Corpus, paths: Iterable[str | PathLike[str]]) -> Literal["same", "changed", "unknown"]:
    """Whether the project has all of these files as they are, some of them or older ones, or none."""
    names, digests = ({getattr(source, part) for source in corpus.sources} for part in ("name", "digest"))
    readings = [Reading(Path(path)) for path in paths]
    present = [reading.digest() in digests - {""} for reading in readings]
    if all(present):
        return "same"
    return "changed" if any(present) or any(reading.name in names for reading in readings) else "unknown"


def _take(former: Former, staged: Staged, job: Job) -> None:
    db, report, earlier = former.db, staged.report, read_sources(former.db)
    # A row starts with the number of its text, which lets records be made without a lookup.
    first = max(former.next_number("texts"), former.next_number("rows"))
    number, facts = max(1, former.next_number("sources")), (staged.key, first, staged.row_count)
    source = Source(number, staged.name, time.time(), False, {}, staged.digest, *facts, staged.origin)
    job.report(f"Storing {staged.name}")
    _copy(db, staged, source)
    added, updated = settle(former, source, earlier, staged.blocks, job, is_bare=staged.is_bare)
    report.close(staged.findings, added, updated)
    stored = json.dumps(report.as_stored(staged.findings.file, staged.name))
    insert = "INSERT INTO sources VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?)"
    db.all(insert, number, source.name, source.digest, source.time, stored, *facts, source.origin)
    deleted = json.dumps(staged.findings.deleted)
    db.all("INSERT OR IGNORE INTO deletions SELECT value, ? FROM json_each(?)", number, deleted)


def _copy(db: Database, staged: Staged, source: Source) -> None:
    """Its rows are in no record yet."""
    first, start, last = source.first_row, staged.first, staged.first + staged.row_count - 1
    span = "WHERE number BETWEEN ?2 AND ?3"
    db.all(
        f"INSERT INTO texts SELECT number + ?1, t.id, {FIELDS} FROM staged.texts t {span}",
        *(first - start, start, last),
    )
    db.all(
        f"""INSERT INTO rows (number, source, place, format, text, name, title_key, pmid, doi)
        SELECT number + ?1, ?4, place, format, number + ?1, name, title_key, pmid, doi
        FROM staged.rows {span}""",
        *(first - start, start, last, source.number),
    )
