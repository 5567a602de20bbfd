import threading

from engine.services.reviewing_session import Screening

from benchmarks.kills import kill_repeatedly
from engine.review.decisions import ABSTRACT, FULL_TEXT, Code
from tests.tui.pilot import press, screen_text, showing
from thematic_tui.colours import style
from thematic_tui.screens.review import ReviewScreen


def first_theme(project):
    return project.catalog.theme(project.catalog.summaries()[0].id)


def everything(project):
    return ReviewScreen(project, project.catalog.theme("all"))


async def test_each_key_decides_and_advances(project):
    theme = first_theme(project)
    screen = ReviewScreen(project, theme, "Diseases")
    async with showing(screen) as pilot:
        await press(pilot, "y", "n", "3", "m", "d", "s", "y", "u", "u", "U")
        assert project.reviewing.marks(theme.members[:7]).tolist() == [1, 3, 3, 2, 4, 0, 0]
        assert (
            project.reviewing.remarks(int(theme.members[2])).verdicts[ABSTRACT].reason == "Wrong comparator"
        )
        assert f"5 of {len(theme.members)} decided" in screen_text(pilot.app)
        await press(pilot, "a", *"[/b] yn", "enter", "t", *"x, y", "enter", "w", *"th*", "enter")
        assert project.reviewing.remarks(screen.screening.current)[1:] == ("[/b] yn", ("x", "y"))
        assert "#x  #y  Note: [/b] yn" in screen_text(pilot.app)
        used = {span.style for span in screen.reader.text.spans}
        assert {style("term"), style("label"), style("own")} <= used
        await press(pilot, "f", "n")
        assert project.reviewing.codes(FULL_TEXT)[theme.members[0]] == Code.EXCLUDE


async def test_bulk_exclusion_shows_its_count_and_undoes_in_one_step(project):
    theme = first_theme(project)
    async with showing(ReviewScreen(project, theme), size=(80, 24)) as pilot:
        await press(pilot, "y", "x")
        assert f"{theme.core - 1} records (sparing 1 decided" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert project.reviewing.progress(theme.members) == (theme.core, 1)
        await press(pilot, "u")
        assert project.reviewing.progress(theme.members) == (1, 1)


async def test_a_key_never_waits_for_the_queue(small, monkeypatch):
    released = threading.Event()
    screen = everything(small)
    async with showing(screen) as pilot:
        monkeypatch.setattr(Screening, "retrain", lambda self: released.wait(30))
        await pilot.press("y", "n", "n")
        assert screen.screening.current == 3 and not pilot.app.jobs.idle
        released.set()


async def test_a_sample_is_drawn_screened_and_stated(small):
    async with showing(everything(small), size=(80, 24)) as pilot:
        await press(pilot, "y", "n", "p")
        assert "1 included of 2 read" in screen_text(pilot.app)
        await press(pilot, "s")
        await press(pilot, "3", "enter")
        await press(pilot, "n", "n", "n", "p")
        assert "A random sample of 3 of 38" in screen_text(pilot.app)


async def test_a_newcomer_is_asked_their_name_and_conflicts_are_settled(small):
    small.reviewing.as_reviewer("B").decide([0], "exclude", "Secret")
    async with showing(everything(small)) as pilot:
        assert "Who is reviewing?" in screen_text(pilot.app)
        await press(pilot, "G", "enter")
        await press(pilot, "C", "enter")
        assert "Secret" not in screen_text(pilot.app)
        await press(pilot, "y", "C")
        assert "1 to settle" in screen_text(pilot.app) and "B: ✗ exclude (Secret)" in screen_text(pilot.app)
        await press(pilot, "m")
        assert small.reviewing.team.reviewers == ["B", "C"]
        assert small.reviewing.team_codes(ABSTRACT)[0] == Code.MAYBE


async def test_the_list_finds_the_maybes(small):
    small.reviewing.decide([17], "maybe")
    screen = everything(small)
    async with showing(screen) as pilot:
        await press(pilot, "v", "/", *"maybe", "enter")
        await press(pilot, "enter")
        assert screen.screening.current == 17


async def test_export_asks_before_it_replaces_a_file(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-includes.ris").write_text("mine")
    async with showing(everything(small)) as pilot:
        for key in "y", "e", "enter", "enter", "enter":
            await press(pilot, key)
        assert "exists" in screen_text(pilot.app) and (tmp_path / "my-includes.ris").read_text() == "mine"
        await press(pilot, "down", "enter")
        assert "Wrote 1 record to" in screen_text(pilot.app)
    assert "thematic:decision=include" in (tmp_path / "my-includes.ris").read_text()


def test_kills_through_a_real_terminal_lose_nothing(project):
    tally = kill_repeatedly(project.folder.path, kills=3)
    assert tally.acknowledged and not tally.lost and not tally.misplaced
