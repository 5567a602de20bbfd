"""The screen on which near matches are judged."""

from tests.sources.test_duplicates import PAPER, TITLE, add, counts, paper
from tests.tui.pilot import press, screen_text, showing
from thematic_tui.screens.duplicates import DuplicatesScreen


async def test_the_queue_shows_what_differs_and_a_key_joins_keeps_apart_or_undoes(empty):
    other = paper(title="Knee pain in [/b] runners", authors=("Berg",))
    add(empty, [PAPER, paper(year=2002), other, paper(title=other.title, authors=(), journal="A")])
    async with showing(DuplicatesScreen(empty), (80, 24)) as pilot:
        assert all(text in screen_text(pilot.app) for text in (TITLE[:30], "[/b]", "year 2001 / 2002"))
        for keys, expected in (("yn", (3, 0)), ("uu", (4, 2)), ("Y", (3, 1)), ("uy", (3, 1))):
            await press(pilot, *keys)
            assert counts(empty) == expected
        for key in ("v", "enter", "enter"):
            await press(pilot, key)
        assert "a record of its own again" in screen_text(pilot.app)
        assert counts(empty) == (4, 1)
