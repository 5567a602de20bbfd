import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from engine.catalog.sentences import key_sentences
from engine.project import Project
from engine.records import Record
from tests.catalog.made import EYE, LUNG, analysis, publish, theme
from tests.figures.conftest import words_in
from tests.tui.pilot import exploring, press, screen_text
from thematic_tui.explorer.panes.map.plot import Plot

WAYS = ((1, 0), (-1, 0), (0, 1), (0, -1))


@settings(max_examples=40)
@given(
    st.lists(st.text("ab 病", max_size=40), min_size=1, max_size=80), st.integers(1, 120), st.integers(1, 30)
)
def test_nothing_overlaps_and_the_arrows_reach_every_mark(names, width, height):
    points = np.random.default_rng(width).integers(8, size=(len(names), 2)).astype(float)
    plot = Plot(points, names, width, height)
    cells = list(plot.cells.values())
    cells += [
        (name.column + at, name.line) for name in plot.names.values() for at in range(cell_len(name.text))
    ]
    assert len(set(cells)) == len(cells) and all(0 <= x < width and 0 <= y < height for x, y in cells)
    reached = [0]
    for each in reached:
        reached += {plot.toward(each, *way) for way in WAYS} - {None, *reached}
    assert set(reached) == set(plot.cells)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_the_panes_follow_the_map_and_it_zooms_in_and_out(project, size):
    async with exploring(project, size) as (pilot, explorer):
        await press(pilot, "V")
        first, whole = explorer.state.theme, screen_text(pilot.app)
        assert "2 Map" in whole and first.kind == "theme"
        for key in "right", "left", "up", "down":  # it may lie at an edge
            if explorer.state.theme.id == first.id:
                await press(pilot, key)
        assert explorer.state.theme.id != first.id
        assert explorer.documents.rows.theme is explorer.state.theme
        await press(pilot, "enter")
        assert "2 Map ›" in screen_text(pilot.app)
        await press(pilot, "escape")
        chosen = explorer.state.theme_id
        assert "2 Map ━" in screen_text(pilot.app)
        await press(pilot, "V")
        assert explorer.themes.current.row.id == chosen and "2 Map" not in screen_text(pilot.app)


async def test_the_map_recolours_and_follows_the_review(made):
    made.review([f"r{number}" for number in range(20)], "exclude")
    async with exploring(made) as (pilot, explorer):
        await press(pilot, "V")
        await press(pilot, "o", "/", *"screening", "enter", "enter")
        assert "● Lung" in (text := screen_text(pilot.app)) or "Lung ●" in text
        assert "Abstracts screened" in text and text.count("●") == 2
        made.review([f"r{number}" for number in range(30, 40)], "exclude")
        explorer.apply(explorer.state.refreshed())
        await press(pilot)
        assert screen_text(pilot.app).count("●") == 3
        publish(made, analysis([LUNG, EYE]))
        explorer.apply(explorer.state.refreshed())
        await press(pilot, "V")
        assert "2 themes ┛" in screen_text(pilot.app)


async def test_a_focus_that_is_chosen_on_the_map_is_labelled_and_colours_it(project):
    project.snapshot.corpus.cache.drop("foci")
    async with exploring(Project.open(project.folder.path)) as (pilot, explorer):
        for key in "V]":
            await press(pilot, key)
        label = explorer.state.entry.label.label
        await press(pilot, "o", "G", "up", "enter")
        assert f"2 Map · Records with {label}" in screen_text(pilot.app)


async def test_hiding_a_theme_moves_the_cursor_to_another(made):
    async with exploring(made) as (pilot, explorer):
        await press(pilot, "V")
        await press(pilot, "h")
        await press(pilot, "space")
        assert explorer.state.marked_themes == (explorer.state.theme_id,) != ("T1",)
        assert "3 themes ┛" in screen_text(pilot.app) and "✓" in screen_text(pilot.app)


async def test_the_chart_has_the_marked_themes_and_saves_them(made, tmp_path):
    async with exploring(made, (80, 24)) as (pilot, _):
        await press(pilot, "V")
        await press(pilot, "space", "pagedown", "space", "Y")
        text = screen_text(pilot.app)
        assert "Lung" in text and "Eye" in text and "Blood" not in text and "Records, by" in text
        await press(pilot, "m", "e")
        pilot.app.screen.field.value = str(tmp_path / "chart.svg")
        await press(pilot, "enter")
        assert "Share of all records" in screen_text(pilot.app)
    assert "Eye" in (words := words_in(tmp_path / "chart.svg")) and "Blood" not in words


async def test_a_sentence_on_the_card_leads_to_its_record(project):
    async with exploring(project, (80, 24)) as (pilot, explorer):
        await press(pilot, "V")
        await press(pilot, "i")
        await press(pilot, "down")
        card = pilot.app.screen.pane.card
        assert len(card.sentences) == 3 and "Trend" in screen_text(pilot.app) and len(card.labels) > 2
        await press(pilot, "enter")
        record = explorer.state.shelf.corpus.get(explorer.state.record)
        assert explorer.state.reading and card.sentences[1][0].text in f"{record.title} {record.abstract}"


async def test_the_export_dialog_draws_a_figure(made, tmp_path):
    async with exploring(made) as (pilot, _):
        await press(pilot, "e", "G", "enter", "enter", "enter", "enter")
        assert pilot.app.screen.field.value == "made-map.svg"
        pilot.app.screen.field.value = str(tmp_path / "map.svg")
        await press(pilot, "enter")
    assert "Blood" in words_in(tmp_path / "map.svg")


def test_key_sentences_are_general_whole_and_unlike(tmp_path):
    project = Project.open(tmp_path / "small.themes", create=True)
    general = "Gout is a common arthritis, e.g. of the toe, that urate causes."
    texts = [
        f"BACKGROUND: {general} RESULTS: We found gout and urate in 12.5% of patients.",
        general,
        "It rained all day in the town where they lived. Colchicine relieves an attack of gout within a day.",
    ]
    project.add([Record(f"r{n}", f"Report {n}", text) for n, text in enumerate(texts)])
    found = key_sentences(project.snapshot.corpus, theme("a", "gout,urate,colchicine", range(3)), 2)
    assert found == [(0, general), (2, "Colchicine relieves an attack of gout within a day.")]
