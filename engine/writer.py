"""The one writer. It appends events, brings the records in line with them, and publishes a snapshot."""

import getpass
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from engine.catalog.catalog import catalog_of
from engine.corpus import joins
from engine.corpus.corpus import Corpus
from engine.corpus.schema import JUDGED
from engine.corpus.standing import stored_revision
from engine.errors import BusyError, ProjectError
from engine.review.decisions import checked_name
from engine.snapshot import Snapshot
from engine.store.folder import Folder
from engine.store.log import Entry, Event, Log
from engine.store.scratch import clear_abandoned
from engine.store.work import WorkFile


class Writer:
    """Its lock is the engine's only one. Readers never take it, and long work is done before taking it."""

    def __init__(self, folder: Folder, reviewer: str | None = None) -> None:
        self._folder, self._file, self._lock = folder, WorkFile(folder), threading.RLock()
        log = self._file.opened()
        usual = os.environ.get("THEMATIC_REVIEWER") or log.places.get(_name_place())
        given = usual if reviewer is None else checked_name(reviewer)
        self.named = bool(given)  # otherwise the reviewer is known by their login
        corpus, log = Corpus(folder), replace(log, reader=checked_name(given or _login()))
        self.snapshot = Snapshot(log, corpus, catalog_of(corpus, log))
        if not folder.read_only:
            clear_abandoned(folder.path)
            with suppress(ProjectError):  # a run was killed between logging a join and making it
                if self._reconcile(log, corpus):
                    self._publish(log)

    def apply(
        self, events: Sequence[Event], author: str | None = None, places: Mapping[str, Any] | None = None
    ) -> Snapshot:
        self._folder.require_writable()
        with self._lock:
            author = self.snapshot.reviewer if author is None else author
            return self._publish(self._file.append(self.snapshot.log, events, author, places or {}))

    def change(self, decide: Callable[[Snapshot], Event | None]) -> Snapshot:
        """Apply the event that a quick function makes of the very latest snapshot."""
        self._folder.require_writable()
        with self._lock:
            event = decide(self.catch_up())
            return self.apply([event]) if event else self.snapshot

    def adopt(self, entries: Sequence[Entry[Any]]) -> Snapshot:
        self._folder.require_writable()
        with self._lock:
            return self._publish(self._file.adopt(self.snapshot.log, entries))

    def catch_up(self) -> Snapshot:
        """Take in all that is on disk, waiting for other writers if need be."""
        with self._lock:
            return self._publish(self._file.read(self.snapshot.log))

    def refresh(self) -> Snapshot:
        """As `catch_up`, but if anything is being written the snapshot stays as it is."""
        with self._if_idle() as idle:
            if idle:
                self.catch_up()
        return self.snapshot

    def remember(self, name: str, value: Any) -> None:
        """Keep a place if that can be done at once. It is not work, so a full disk only loses the place."""
        with self._if_idle() as idle, suppress(ProjectError):
            if idle:
                log = self.snapshot.log
                self.snapshot = replace(self.snapshot, log=replace(log, places={**log.places, name: value}))
                self.apply([], places={name: value})

    def sign_in(self, name: str) -> None:
        with self._lock:
            self._publish(replace(self.snapshot.log, reader=checked_name(name)))
            self.named = True
            if not self._folder.read_only:
                self.apply([], places={_name_place(): self.snapshot.reviewer})

    def close(self) -> None:
        with self._lock:
            self._file.db.close()
            self._folder.close()

    @contextmanager
    def _if_idle(self) -> Iterator[bool]:
        self._folder.require_open()
        if not self._lock.acquire(blocking=False):
            yield False
            return
        try:
            with suppress(BusyError), self._file.db.impatient():
                yield True
        finally:
            self._lock.release()

    def _publish(self, log: Log) -> Snapshot:
        before = self.snapshot
        corpus = before.corpus
        if log.version(*joins.JUDGEMENTS) != before.log.version(*joins.JUDGEMENTS):
            self._reconcile(log, corpus)
        # A decision does not wait for another process's import. The next snapshot has its records.
        with suppress(BusyError), corpus.db.impatient():
            if stored_revision(corpus.db) != corpus.revision:
                corpus = Corpus(self._folder)
                if self._reconcile(log, corpus):  # an import began before the latest join
                    corpus = Corpus(self._folder)
        catalog = catalog_of(corpus, log)
        if log is not before.log or catalog is not before.catalog:
            self.snapshot = Snapshot(log, corpus, catalog)
        return self.snapshot

    def _reconcile(self, log: Log, corpus: Corpus) -> bool:
        """Make the joins that the records do not show yet, and say whether there were any."""
        judged = corpus.db.one("SELECT value FROM facts WHERE name = ?", JUDGED)
        if self._folder.read_only or judged == joins.digest(log):
            return False
        from engine.corpus.forming import forming
        from engine.corpus.reconciling import reconcile

        with forming(self._folder) as former:
            reconcile(former, log)
        return True


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "reviewer"


def _name_place() -> str:
    return f"reviewer of {_login()}"
