import threading

from engine.services.edits import Edits


def test_reading_my_themes_does_not_deadlock_with_a_thread_that_holds_the_log(project, monkeypatch):
    events, inside, counts = project.work.events, threading.Event(), []
    monkeypatch.setattr(project.work, "events", lambda *given: inside.set() or events(*given))
    reader = threading.Thread(target=lambda: counts.append(len(Edits(project).mine)), daemon=True)

    def write():
        with project.work.transaction():
            reader.start()
            inside.wait(30)
            counts.append(len(Edits(project).mine))
        reader.join()

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    writer.join(30)
    assert counts == [0, 0]
