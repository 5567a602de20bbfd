"""Seeding, steering and curating from the keyboard."""

import re
import threading

from engine.catalog import growing
from engine.project import Project
from engine.records import Record
from tests.tui.pilot import enter, exploring, press, screen_text, send, settle, until


def mine(project):
    return [project.snapshot.catalog.theme(row.id) for row in project.snapshot.catalog.summaries("mine")]


async def test_seeds_queue_while_the_cursor_moves_and_one_can_be_cancelled(project, monkeypatch):
    gate, started, grow = threading.Event(), threading.Event(), growing.grow

    def gated(*given):
        started.set()
        gate.wait(60)
        return grow(*given)

    monkeypatch.setattr(growing, "grow", gated)
    monkeypatch.setattr(growing, "warm", lambda _: None)  # it grows too, and would wait at the gate
    async with exploring(project) as (pilot, screen):
        first, second, third = screen.state.theme.members[:3]
        await send(pilot, "4", "s", "down", "s", "down", "s")
        await until(pilot, lambda: "already in" in screen_text(pilot.app))
        await until(pilot, lambda: len(pilot.app.jobs.shown) == 3)
        await until(pilot, started.is_set)
        await send(pilot, "ctrl+c")
        await until(pilot, lambda: any(task.job.cancelled for task in pilot.app.jobs.shown))
        gate.set()
        await settle(pilot)
        assert screen.state.record == third and first not in [theme.locked[0] for theme in mine(project)]
        assert [theme.locked.tolist() for theme in mine(project)] == [[second], [third]]
        await press(pilot, "m")
        assert screen.state.theme.id == "M2" and " lock " in screen_text(pilot.app)


async def test_seeding_from_terms_text_and_ids(project):
    async with exploring(project) as (pilot, _):
        await press(pilot, "S", "down", "down")
        await enter(pilot, "enter", "ganciclovir, retinitis")
        await press(pilot, "S", "down")
        await enter(pilot, "enter", project.snapshot.corpus.get(5).abstract)
        await press(pilot, "S")
        await enter(pilot, "enter", "sample-0009")
        by_terms, by_text, by_id = mine(project)
        assert any("ganciclovir" in term.term for term in by_terms.terms) and 5 in by_text.members
        assert project.snapshot.corpus.ids(by_id.locked) == ["sample-0009"]
        await press(pilot, "S")
        await enter(pilot, "enter", "nonesuch")
        assert "nonesuch" in screen_text(pilot.app) and len(mine(project)) == 3


async def test_an_alternative_can_be_looked_at_and_kept(project):
    def has_alternatives(number):
        return len(project.grow(project.snapshot.corpus.ids([number]), save=False).themes) > 1

    seed = next(filter(has_alternatives, range(200)))
    async with exploring(project) as (pilot, screen):
        await press(pilot, "S")
        await enter(pilot, "enter", project.snapshot.corpus.get(seed).id)
        await press(pilot, "m", "down")
        alternative = screen.state.theme
        assert "or: " in screen_text(pilot.app) and len(mine(project)) == 1
        await press(pilot, "K")
        assert screen.state.theme.id == "M2" and screen.state.theme.terms == alternative.terms


async def test_a_seed_that_gives_no_theme_says_why(tmp_path):
    project = Project.open(tmp_path / "few.themes", create=True)
    titles = ["Aspirin and ulcers", "Aspirin and stroke", "Tides of the moon", "Sailing by stars"]
    project.add([Record(str(number), title) for number, title in enumerate(titles)])
    async with exploring(project) as (pilot, screen):
        await press(pilot, "4", "s")
        assert "No theme forms" in screen_text(pilot.app) and mine(project) == []
        await press(pilot, "m")
        assert (
            screen.state.theme.name == "Nearest neighbours of 0"
            and screen.state.theme.members.tolist() == [1]
        )


async def test_a_read_only_project_grows_without_saving(project):
    project.folder.read_only = True
    async with exploring(project) as (pilot, screen):
        await press(pilot, "4", "s")
        await press(pilot, "m")
        assert screen.state.theme.kind == "grown" and mine(project) == []
        await press(pilot, "K")
        assert "the project is read-only" in " ".join(screen_text(pilot.app).split())


async def test_steering_works_on_a_copy_and_undoes_step_by_step(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "1", "down", "3")
        original, banned = screen.state.theme, set(screen.terms.current.terms)
        await press(pilot, "b", "+")
        assert screen.state.theme.id == "M1" and len(mine(project)) == 1
        assert banned.isdisjoint(term.term for term in screen.state.theme.terms)
        assert project.snapshot.catalog.theme(original.id).terms == original.terms
        await press(pilot, "4")
        unwanted = screen.state.record
        await press(pilot, "X")
        assert unwanted not in screen.state.theme.members
        await press(pilot, "C")
        assert "Records that went" in screen_text(pilot.app)
        await press(pilot, "escape", "u")
        assert unwanted in screen.state.theme.members
        await press(pilot, "u", "u")
        assert mine(project) == []


async def test_curating_with_undo(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "1", "down", "2")
        first, count = screen.state.theme.id, len(screen.themes.view)
        await enter(pilot, "n", "Mine [/b]")
        await enter(pilot, "N", "to read")
        await press(pilot, "*")
        assert re.search(r"★ Mine \[/b\].* ✎", screen_text(pilot.app)) and "to read" in screen_text(pilot.app)
        await press(pilot, "h")
        assert len(screen.themes.view) == count - 1 and screen.state.theme.id != first
        await press(pilot, "u", "g", "space", "space", "M")
        assert screen.state.theme.id == "M1" and first in screen.state.theme.children
        await press(pilot, "u")
        assert len(screen.themes.view) == count


async def test_a_rebuild_keeps_edits_and_can_be_taken_back(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "1", "down", "2")
        await enter(pilot, "n", "Kept name")
        number = project.snapshot.catalog.number
        await press(pilot, "B", "enter")
        assert project.snapshot.catalog.number > number and screen.state.theme.name == "Kept name"
        await press(pilot, "B", "G", "enter")
        assert project.snapshot.catalog.number == number


async def test_adding_a_file_tells_what_was_rejected(project, tmp_path):
    path = tmp_path / "more.ris"
    path.write_text("TY  - JOUR\nTI  - One more on pentamidine\nER  - \n\nTY  - JOUR\nPY  - 1990\nER  - \n")
    async with exploring(project) as (pilot, _):
        await press(pilot, "B", "down")
        await enter(pilot, "enter", str(path))
        assert "Rejected:" in screen_text(pilot.app)


async def test_an_ignored_word_reaches_no_name(project):
    def named():
        return [theme.name for theme in project.themes() if "pentamidine" in theme.name.lower()]

    assert named()
    async with exploring(project) as (pilot, _):
        await enter(pilot, "I", "pentamidine")
        assert named() == []
        await press(pilot, "I")
        assert pilot.app.screen.field.value == "pentamidine"
