"""An import: each source is staged apart, and then all become records in one transaction.

So one that is cancelled, refused or killed leaves the records as they were.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from engine.corpus import staged_file
from engine.corpus.corpus import Corpus
from engine.corpus.forming import Former, forming
from engine.corpus.intake import settle
from engine.corpus.reconciling import reconcile
from engine.corpus.schema import FIELDS, FIRST_NEW
from engine.corpus.sources import Source, read_sources
from engine.corpus.staging import Staged, Supply, stage, stage_beside, stage_elsewhere
from engine.errors import CancelledError, InputError, ProjectError
from engine.jobs import Job, usable_cores
from engine.parallel import Crew
from engine.sources.reading import Reading
from engine.sources.report import Report
from engine.store.database import Database
from engine.store.folder import FORMAT, Folder
from engine.store.log import Log
from engine.store.scratch import scratch

_LONG_BYTES = 20_000_000  # of files. A shorter import is as quick to start again


def take(
    folder: Folder,
    log: Log,
    supplies: Sequence[Supply],
    job: Job,
    *,
    mark_new: bool,
    threads: int | None = None,
    crew: Crew | None = None,
    meanwhile: Callable[[], object] | None = None,
    **facts: Any,
) -> Report:
    """If one supply cannot be read at all, none is added. `facts` go into the report.

    `meanwhile` is done only where that costs no time.
    """
    folder.require_writable()
    files = [supply for supply in supplies if isinstance(supply, Reading) and supply.digest()]
    files = files if len(files) == len(supplies) else []
    threads = min(threads or usable_cores(), usable_cores())
    with _staging_file(folder, files) as path:
        if crew:
            stage_elsewhere(files, path, job, crew)
        elif meanwhile and threads > 1:
            stage_beside(files, path, job, meanwhile)
        staged = stage(supplies, path, job, threads)
        with forming(folder, staged_file.parts_of(path)) as former, former.db.cancellable(job):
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
    present = [bool(digests) and reading.digest() in digests - {""} for reading in readings]
    if all(present):
        return "same"
    return "changed" if any(present) or any(reading.name in names for reading in readings) else "unknown"


@contextmanager
def _staging_file(folder: Folder, files: Sequence[Reading]) -> Iterator[Path]:
    """That of a long import outlives a kill, until another long import starts."""
    with ExitStack() as stack:
        kept = None
        if sum(file.size for file in files) >= _LONG_BYTES:
            with suppress(OSError):  # the cache cannot be written, or another import has it
                kept = _kept_file(folder.cache.path, files, stack)
        path = kept or stack.enter_context(scratch(folder.path)) / "staged.sqlite"
        try:
            yield path
        except (CancelledError, InputError, ProjectError):  # these leave nothing; a failed cluster resumes
            staged_file.remove(path)
            raise
        staged_file.remove(path)


def _kept_file(cache: Path, files: Sequence[Reading], stack: ExitStack) -> Path:
    from filelock import FileLock

    cache.mkdir(exist_ok=True)
    stack.enter_context(FileLock(cache / "import.lock", blocking=False))
    asked = json.dumps(
        [FORMAT, staged_file.PARTS, *((file.findings.file, file.digest(), file.columns) for file in files)]
    )
    path = cache / f"import-{hashlib.sha256(asked.encode()).hexdigest()[:16]}.sqlite"
    for other in cache.glob("import-*"):
        if not other.name.startswith(path.name):
            other.unlink()
    return path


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
    row, columns = source.first_row, staged_file.ROW_COLUMNS
    for part, first, count in staged.stretches:
        span, shifted = "WHERE number >= ?2 AND number < ?3", (row - first, first, first + count)
        db.all(
            f"INSERT INTO main.texts SELECT number + ?1, t.id, {FIELDS} FROM part{part}.texts t {span}",
            *shifted,
        )
        db.all(
            f"""INSERT INTO main.rows (number, text, source, {columns})
            SELECT number + ?1, number + ?1, ?4, {columns} FROM part{part}.rows {span}""",
            *(*shifted, source.number),
        )
        row += count
