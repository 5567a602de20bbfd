import threading

import pytest

from engine.services.edits import Edits
from engine.store.work import WorkLog


@pytest.mark.parametrize("read", [lambda project: Edits(project).mine, lambda project: project.catalog.view])
def test_a_reader_does_not_deadlock_with_a_thread_that_holds_the_log(project, monkeypatch, read):
    assert project.catalog.built
    query, waiting, done = WorkLog._query, threading.Event(), []
    reader = threading.Thread(target=lambda: done.append(read(project)), daemon=True)

    def watched(*given):
        if threading.current_thread() is reader:
            waiting.set()
        return query(*given)

    def write():
        with project.work.transaction():
            reader.start()
            waiting.wait(0.3)
            done.append(read(project))
        reader.join()

    monkeypatch.setattr(WorkLog, "_query", watched)
    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    writer.join(30)
    assert len(done) == 2
