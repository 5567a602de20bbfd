import csv

from textual.screen import Screen

from tests.tui.pilot import press, screen_text, settle, showing
from thematic_tui.heat import CELL, titles
from thematic_tui.screens.base import BaseScreen
from thematic_tui.screens.matrix import MatrixScreen


class Opener(BaseScreen):
    def __init__(self, screen: Screen):
        super().__init__()
        self.opened, self.results = screen, []

    def body(self):
        yield from ()

    def on_mount(self):
        self.open(self.opened, self.results.append)


def opener(project, focus="Drugs"):
    return Opener(MatrixScreen(project.snapshot.labelling(), "overview", focus))


async def test_the_overview_opens_a_cluster_under_a_focus(project):
    overview, first = project.snapshot.labelling().overview(), opener(project)
    async with showing(first, size=(80, 24)) as pilot:
        assert f"Drugs: {' · '.join(overview.cells[0][1])}"[:70] in screen_text(pilot.app)
        await press(pilot, *"l" * 20)
        assert overview.foci[-1][:12] in screen_text(pilot.app).splitlines()[1]
        await press(pilot, "]", "]", "j", "enter")
    assert first.results == [(overview.rows[1].id, "Drugs", None)]


async def test_the_heat_map_opens_the_records_behind_a_cell(project):
    heat, first = project.snapshot.labelling().heat_map("Drugs", columns=40), opener(project)
    row = int(heat.score[:, 2].argmax())
    async with showing(first, size=(80, 24)) as pilot:
        await press(pilot, "v")
        await press(pilot, "l", "l", *"j" * row)
        text = screen_text(pilot.app)
        assert "Heat map: Drugs" in text and "█" in text and "of the row's records" in text
        assert f"{heat.labels[2]}: {heat.documents[row, 2]} of" in text
        await press(pilot, "m", "enter")
    assert first.results == [(heat.rows[row].id, "Drugs", heat.labels[2])]


async def test_filtering_clicking_and_saving(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = opener(project)
    async with showing(first) as pilot:
        screen = first.opened
        await pilot.click(screen.overview, offset=(34, 2 + screen.overview.lines_per_row))
        await settle(pilot)
        assert (screen.overview.cursor, screen.focus_name) == (1, "General")
        await press(pilot, "/", *"ganciclovir", "enter")
        assert 0 < len(screen.overview.view) < len(screen.overview.clusters)
        await press(pilot, "e")
        await press(pilot, "enter")
        await press(pilot, "e")
        await press(pilot, "enter")
        assert "sample-overview.csv exists" in screen_text(pilot.app)
    with (tmp_path / "sample-overview.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.reader(file))) == 1 + len(screen.overview.clusters)


def test_each_title_has_a_line_down_to_its_column():
    labels = [f"label {at}" for at in range(7)]
    lines = ["".join(text for _, text in line) for line in titles(labels, 20, 70)]
    for column, label in enumerate(labels):
        at = 20 + column * CELL + 2
        [top] = [number for number, line in enumerate(lines) if label in line]
        assert f"{label} ┐" in lines[top][at - 8 : at + 1] or lines[top][at:].startswith(f"┌ {label}")
        assert all(line[at] == "│" for line in lines[top + 1 :])
