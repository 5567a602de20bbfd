"""The screen goes on while the disk is slow or full, and on a record of any length."""

import sqlite3
import threading
from contextlib import closing

from engine.project import Project
from engine.records import Record
from tests.tui.pilot import exploring, press, screen_text, send, settle, showing, until
from thematic_tui.explorer.actions.by_name import ACTIONS
from thematic_tui.explorer.screen import Explorer
from thematic_tui.jobs import Jobs, Task
from thematic_tui.keys import TABLE


def test_every_key_has_its_action():
    assert set(ACTIONS) >= {key.name for key in TABLE.values() if key.scope == "explorer"}


async def test_moving_filtering_and_reading_go_on_while_a_write_waits(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "1", "down", "2")
        starred = screen.state.theme_id
        with closing(sqlite3.connect(project.folder.path / "work.sqlite", isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            await send(pilot, "*", "down", "/", *"retinitis", "enter", "4", "enter")
            await until(pilot, lambda: "Record 1 of" in screen_text(pilot.app))
            assert screen.state.theme_id != starred and "Saving" in screen_text(pilot.app)
        await settle(pilot)
        assert screen.state.shelf.summary(starred).starred and screen.state.reading


async def test_keys_that_arrive_together_see_each_others_changes(project, monkeypatch):
    monkeypatch.setattr("thematic_tui.jobs._SAVE_SECONDS", 30)  # however busy the machine
    async with exploring(project) as (pilot, screen):
        await press(pilot, "1", "down", "2")
        listed = len(screen.themes.view)
        await press(pilot, "h", "h", "h", "u")
        assert len(screen.themes.view) == listed - 2


def test_quitting_waits_for_the_writes_and_drops_the_rest():
    jobs, done, gate = Jobs(lambda *_: None, lambda: None), [], threading.Event()
    for name, saves in (("first", True), ("a seed", False), ("second", True)):
        jobs.start(
            Task(name, lambda _, name=name: gate.wait(30) and done.append(name), print, "a", False, saves)
        )
    jobs.stop()
    gate.set()
    jobs.finish_saving()
    assert done == ["first", "second"]


async def test_a_long_record_is_read_a_part_at_a_time(tmp_path):
    words = [f"word{number}" for number in range(6000)]
    project = Project.open(tmp_path / "long.themes", create=True)
    project.add([Record("a", "", " ".join(words))])
    async with exploring(project) as (pilot, screen):
        assert "word0 word1 word2" in screen_text(pilot.app)  # in place of a title
        await press(pilot, "4", "enter")
        read = []
        while words[-1] not in read:
            assert len(screen.reader.text) < 15_000
            read += [word for word in screen.reader.text.plain.split() if word.startswith("word")]
            await press(pilot, *["pagedown"] * 5)
        assert list(dict.fromkeys(read)) == words
        await press(pilot, "g")
        assert "part 1 of" in screen_text(pilot.app)
        await press(pilot, "G")
        assert words[-1] in screen_text(pilot.app)


async def test_a_key_that_the_greeting_names_works_in_it(project):
    async with showing(Explorer(project, near_matches=2)) as pilot:
        assert "D shows them" in screen_text(pilot.app)
        await press(pilot, "D")
        assert [type(screen).__name__ for screen in pilot.app.screen_stack[1:]] == [
            "Explorer",
            "DuplicatesScreen",
        ]


async def test_a_message_waits_until_its_keys_would_work(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "4", "s", "?")
        assert "shows it" not in pilot.app.message[0]
        await press(pilot, "escape")
        assert "m shows it" in pilot.app.message[0]
        await press(pilot, "m")
        assert screen.state.theme_id == "M1"
