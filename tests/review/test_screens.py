import sqlite3
import threading
import time
from contextlib import closing

import numpy as np

from benchmarks.kills import kill_repeatedly
from engine.errors import ProjectError
from engine.records import Record
from engine.review import learning
from engine.review.decisions import ABSTRACT, FULL_TEXT, STUDY, Code
from engine.review.full_texts import attached
from engine.review.queue import Queue
from engine.review.searches import searches
from engine.review.sitting import listed
from engine.store.folder import WORK
from tests.review.conftest import Person, everything, first_themes
from tests.tui.pilot import enter, press, screen_text, send, showing, until
from thematic_tui.app import ThematicApp
from thematic_tui.colours import style
from thematic_tui.screens.review import saving
from thematic_tui.screens.review import screen as review_screen
from thematic_tui.screens.review.marks import percent
from thematic_tui.screens.review.screen import ReviewScreen


def all_records(project):
    return ReviewScreen(project, everything(project))


async def test_each_key_decides_and_advances(project):
    me, theme = Person(project), first_themes(project)[0]
    screen = ReviewScreen(project, theme, "Diseases")
    async with showing(screen) as pilot:
        await press(pilot, "y", "n", "3", "m", "d", "s", "y", "u", "u", "U")
        assert me.seen.codes()[theme.members[:7]].tolist() == [1, 3, 3, 2, 4, 0, 0]
        assert me.remarks(int(theme.members[2])).verdicts[ABSTRACT].reason == "Wrong comparator"
        assert f"5 of {len(theme.members)} decided" in screen_text(pilot.app)
        await press(pilot, "a", *"[/b] yn", "enter", "t", *"x, y", "enter", "w", *"th*", "enter")
        assert me.remarks(screen.sitting.current)[1:] == ("[/b] yn", ("x", "y"))
        assert "#x  #y  Note: [/b] yn" in screen_text(pilot.app)
        used = {span.style for span in screen.reader.text.spans}
        assert {style("term"), style("label"), style("own")} <= used


async def test_the_protocol_is_one_key_away_and_marks_its_words(small, a):
    a.amend(words_for=["tide*"], words_against=["text"])
    screen = all_records(small)
    async with showing(screen, size=(80, 24)) as pilot:
        assert {style("for"), style("against")} <= {span.style for span in screen.reader.text.spans}
        await press(pilot, "P")
        await enter(pilot, "enter", "Adults; [b]Trials")
        await press(pilot, "P", *["down"] * 5)
        await enter(pilot, "enter", "2")
        await press(pilot, "y", "c")
        assert "[b]Trials" in screen_text(pilot.app) and "abstract: 2 votes" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert "Waiting: 39 abstracts for you, 1 for a second reviewer" in screen_text(pilot.app)


async def test_a_long_name_leaves_room_for_the_stage_and_the_reviewer(small):
    theme = listed("", "Tides " * 20, small.snapshot.corpus.numbers)
    async with showing(ReviewScreen(small, theme), size=(80, 24)) as pilot:
        assert "Title and abstract · A · 0 of 40 decided" in screen_text(pilot.app)


async def test_a_search_is_described_in_boxes(small, a):
    async with showing(all_records(small)) as pilot:
        for keys in (
            ["S"],
            ["enter"],
            ["enter"],
            [*"Embase", "enter"],
            [*"2024-03", "enter"],
            [*"tide*", "enter"],
        ):
            await press(pilot, *keys)
    assert searches(a.seen)[0][:4] == ("Embase", "database", "2024-03", "tide*")


async def test_a_full_text_has_a_link_a_file_a_study_and_a_reason(small, a, tmp_path):
    a.decide([0, 1, 2], "include")
    (tmp_path / "paper.pdf").write_text("The paper")
    async with showing(all_records(small)) as pilot:
        await press(pilot, "l", "f")
        assert "https://pubmed.ncbi.nlm.nih.gov/100/" in screen_text(pilot.app)
        await enter(pilot, "A", str(tmp_path / "paper.pdf"))
        await press(pilot, "L")
        await press(pilot, "enter")
        await press(pilot, "y", "n")
        assert "Exclude, because" in screen_text(pilot.app) and not a.seen.codes(FULL_TEXT)[1]
        await press(pilot, "enter")
        await press(pilot, "0")
    assert a.seen.codes(FULL_TEXT)[:3].tolist() == [Code.INCLUDE, Code.EXCLUDE, Code.NOT_RETRIEVED]
    assert attached(a.seen, 0).read_text() == "The paper" and list(a.seen.all_shared(STUDY)) == [0, 1]


async def test_bulk_exclusion_shows_its_count_and_undoes_in_one_step(project):
    me, theme = Person(project), first_themes(project)[0]
    async with showing(ReviewScreen(project, theme), size=(80, 24)) as pilot:
        await press(pilot, "y", "x")
        assert f"{theme.core - 1} records (sparing 1 decided" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert me.seen.progress(theme.members) == (theme.core, 1)
        await press(pilot, "u")
        assert me.seen.progress(theme.members) == (1, 1)


async def test_a_key_never_waits_for_the_queue(small, monkeypatch):
    released, screen = threading.Event(), all_records(small)
    async with showing(screen) as pilot:
        monkeypatch.setattr(review_screen, "rank", lambda *_, **__: released.wait(30) and None)
        await pilot.press("y", "n", "n")
        assert screen.sitting.current == 3 and not pilot.app.jobs.idle
        released.set()


async def test_a_long_list_has_a_rough_order_before_the_queue_has_read_it(small, a, monkeypatch):
    small.add([Record(title="Quaggas graze at dawn"), Record(title="Quaggas graze at dusk")])
    a.decide([40], "include")
    released, screen = threading.Event(), all_records(small)
    monkeypatch.setattr(learning, "_SHORT_LIST", 10)
    monkeypatch.setattr(Queue, "order", lambda *_: released.wait(30) and np.arange(42))
    async with ThematicApp(screen).run_test() as pilot:
        await until(pilot, lambda: screen.sitting.current == 41)
        released.set()
        await until(pilot, lambda: screen.sitting.ranking[0] == 0)


async def test_the_screen_goes_on_while_another_process_holds_the_log(small, a, monkeypatch):
    monkeypatch.setattr(saving, "_TYPED_AHEAD_SECONDS", 0)
    screen = all_records(small)
    async with showing(screen) as pilot:
        with closing(sqlite3.connect(small.folder.path / WORK)) as other:
            other.execute("BEGIN EXCLUSIVE")
            await send(pilot, "y", "n")
            assert "waiting to be saved" in screen_text(pilot.app) and screen.sitting.current == 0
            await send(pilot, "?")
            await until(pilot, lambda: pilot.app.screen is not screen)
        await press(pilot, "escape")
        assert screen.sitting.current == 1
    assert a.seen.codes()[:2].tolist() == [Code.INCLUDE, Code.NONE]


async def test_keys_that_are_typed_ahead_of_a_slow_disk_all_count(small, a, monkeypatch):
    apply = small.apply
    monkeypatch.setattr(saving, "_TYPED_AHEAD_SECONDS", 30)
    monkeypatch.setattr(small, "apply", lambda *events, **more: time.sleep(0.15) or apply(*events, **more))
    async with showing(all_records(small)) as pilot:
        await press(pilot, "m", "n", "a", "y", "enter")
    assert a.seen.codes()[:3].tolist() == [Code.MAYBE, Code.EXCLUDE, Code.NONE] and a.remarks(2).note == "y"


async def test_a_failed_write_leaves_the_record_on_show(small, a, monkeypatch):
    def refuse(*_, **__):
        raise ProjectError("The disk is full. Nothing was changed.")

    screen = all_records(small)
    async with showing(screen) as pilot:
        monkeypatch.setattr(small, "apply", refuse)
        await press(pilot, "y")
        assert "Nothing was changed" in screen_text(pilot.app) and screen.sitting.current == 0


async def test_the_stopping_test_says_when_it_passes(small, a):
    a.decide([0], "include")
    a.decide(range(1, 37), "exclude")
    async with showing(all_records(small)) as pilot:
        assert "Not yet: p = 0.076" in screen_text(pilot.app)
        await press(pilot, "n", "n")
        assert "The stopping test shows 95% recall at 95% confidence" in screen_text(pilot.app)


async def test_a_sample_is_drawn_screened_and_stated(small):
    async with showing(all_records(small), size=(80, 24)) as pilot:
        await press(pilot, "y", "n", "p")
        assert "1 included of 2 read" in screen_text(pilot.app)
        await press(pilot, "s")
        await press(pilot, "3", "enter")
        await press(pilot, "n", "n", "n", "p")
        assert "A random sample of 3 of 38" in screen_text(pilot.app)


async def test_a_newcomer_is_asked_their_name_and_conflicts_are_settled(small, b):
    b.amend(abstract_votes=2)
    b.decide([0], "exclude", "Secret")
    async with showing(all_records(small)) as pilot:
        assert "Who is reviewing?" in screen_text(pilot.app)
        await press(pilot, "G", "enter")
        await press(pilot, "C", "enter")
        assert "Secret" not in screen_text(pilot.app)
        await press(pilot, "y", "C")
        assert "1 to settle" in screen_text(pilot.app) and "B: ✗ exclude (Secret)" in screen_text(pilot.app)
        await press(pilot, "m")
        assert "Settled: ? maybe · by C" in screen_text(pilot.app)
    assert b.team.reviewers == ["B", "C"] and b.team.codes(ABSTRACT)[0] == Code.MAYBE


async def test_the_list_finds_the_maybes(small, a):
    a.decide([17], "maybe")
    screen = all_records(small)
    async with showing(screen) as pilot:
        await press(pilot, "v", "/", *"maybe", "enter")
        await press(pilot, "enter")
        assert screen.sitting.current == 17


async def test_export_asks_before_it_replaces_a_file(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-includes.ris").write_text("mine")
    async with showing(all_records(small)) as pilot:
        for key in "y", "e", "enter", "enter", "enter":
            await press(pilot, key)
        assert "exists" in screen_text(pilot.app) and (tmp_path / "my-includes.ris").read_text() == "mine"
        await press(pilot, "down", "enter")
        assert "Wrote 1 record to" in screen_text(pilot.app)
    assert "thematic:decision=include" in (tmp_path / "my-includes.ris").read_text()


def test_kills_through_a_real_terminal_lose_nothing(project):
    tally = kill_repeatedly(project.folder.path, kills=3)
    assert tally.acknowledged and not tally.lost and not tally.misplaced


def test_only_none_is_no_per_cent_and_only_all_is_a_hundred():
    shares = [(0, 0), (0, 9), (1, 999), (1, 2), (998, 999), (9, 9)]
    assert [percent(*share) for share in shares] == ["0%", "0%", "1%", "50%", "99%", "100%"]
