import numpy as np
from rich._wrap import divide_line
from textual import events

from engine.errors import NotFoundError
from engine.records import Record
from tests.tui.pilot import press, screen_text, settle, showing
from thematic_tui.keys import clashes
from thematic_tui.screens.base import BaseScreen
from thematic_tui.widgets.reader import RecordView
from thematic_tui.widgets.rows import ListColumn, ListRows
from thematic_tui.widgets.table import Table
from thematic_tui.widgets.text_view import _breaks

DRUGS = [("zidovudine", 30), ("benzo[a]pyrene [/b]", 5), ("pentamidine", 70), ("\x1b[31m赤い薬", 1)]


class Holder(BaseScreen):
    HELP = "# About\nA screen for tests."

    def __init__(self, widget):
        super().__init__()
        self.widget = widget

    def body(self):
        yield self.widget


def drug_table(**options):
    columns = [ListColumn("drug", key=lambda row: row[0]), ListColumn("count", 6, True, lambda row: row[1])]
    return Table("Drugs", ListRows(columns, DRUGS, lambda row: [row[0], str(row[1])]), **options)


def test_no_key_means_two_things():
    assert clashes() == []
    assert ("q", "screen.leave", "table.sort") in clashes({"table.sort": "q"})


async def test_cells_are_shown_as_written():
    async with showing(Holder(drug_table())) as pilot:
        text = screen_text(pilot.app)
        assert "benzo[a]pyrene [/b]" in text and "赤い薬" in text and "\x1b" not in text


async def test_filter_sort_and_marks():
    table = drug_table(markable=True)
    async with showing(Holder(table)) as pilot:
        await press(pilot, "/", *"dine", "enter", "o", "o")
        assert [DRUGS[at][0] for at in table.view] == ["pentamidine", "zidovudine"]
        await press(pilot, "space", "escape")
        assert len(table.view) == 4 and table.current == DRUGS[0] and table.picked == [DRUGS[2]]


async def test_a_click_moves_and_a_click_on_a_heading_sorts():
    table = drug_table()
    async with showing(Holder(table)) as pilot:
        await pilot.click(table, offset=(5, 4))
        assert table.current == DRUGS[2]
        await pilot.click(table, offset=(116, 1))
        assert table.sort == "count"


async def test_only_the_rows_on_show_are_fetched():
    fetched = []
    table = Table(
        "", ListRows([ListColumn("n")], np.arange(1_000_000), lambda n: fetched.append(n) or [str(n)])
    )
    async with showing(Holder(table)) as pilot:
        await press(pilot, "G")
        assert "999999" in screen_text(pilot.app) and len(fetched) < 100


async def test_dialogs_help_and_palette():
    screen, answers = Holder(drug_table()), []
    async with showing(screen) as pilot:
        screen.ask("Name [/b]", answers.append, hint="Any [x] text")
        await press(pilot, *"q1 ")
        pilot.app.post_message(events.Paste("two\nlines"))
        await settle(pilot)
        await press(pilot, "enter")
        screen.choose("Pick", [("one", 0), ("two", False)], answers.append)
        await press(pilot, "down", "enter")
        assert answers == ["q1 two lines", False]
        await press(pilot, "?")
        assert "A screen for tests." in screen_text(pilot.app) and "Reverse" in screen_text(pilot.app)
        await press(pilot, "escape", "ctrl+p", *"last row", "enter")
        assert screen.widget.current == DRUGS[-1]


async def test_jobs_run_in_turn_and_can_fail_or_be_cancelled():
    def forever(job):
        while True:
            job.report("waiting")

    def fail(_job):
        raise NotFoundError("No such [thing].")

    screen, results = Holder(drug_table()), []
    async with showing(screen) as pilot:
        screen.run_job("First", forever, results.append)
        screen.run_job("Second", lambda job: 2, results.append)
        assert "+1 waiting" in pilot.app.jobs.status()
        await press(pilot, "ctrl+c")
        assert results == [2] and "Cancelled: First" in screen_text(pilot.app)
        screen.run_job("Third", fail)
        await settle(pilot)
        assert "No such [thing]." in screen_text(pilot.app)


async def test_the_reader_scrolls_to_a_marked_passage():
    reader = RecordView()
    abstract = "filler " * 2000 + "pentamidine"
    async with showing(Holder(reader), size=(80, 24)) as pilot:
        marks = {"label": {"abstract": [(14000, 14011)]}}
        reader.show_record(Record("a", "[Translated title]", abstract), marks, reveal="label")
        await settle(pilot)
        assert "pentamidine" in screen_text(pilot.app)
        await press(pilot, "g")
        assert "[Translated title]" in screen_text(pilot.app)


def test_text_of_narrow_characters_breaks_where_rich_breaks_it():
    text = "Frogs sang,  more after rain; élan Pneumocystis-carinii-pneumonia-like a b. " * 9
    for width in (32, 33, 76, 110):
        assert _breaks(text, width) == divide_line(text, width)
    assert _breaks("abcdefghijkl mn", 5) == [5, 10]
