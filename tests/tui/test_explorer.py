"""Looking around: the linked panes, labels, reading and searching."""

import re

import numpy as np

from engine.project import Project
from engine.records import Record
from engine.themes.spellings import fold
from tests.tui.pilot import enter, exploring, press, screen_text, settle
from thematic_tui.explorer.actions import starting
from thematic_tui.explorer.actions.moving import to_theme
from thematic_tui.explorer.state import Place


async def test_the_lower_panes_follow_the_themes(project):
    async with exploring(project) as (pilot, screen):
        groups = project.snapshot.catalog.summaries("overview")
        assert screen.state.theme.id == groups[0].id
        await press(pilot, "G")
        assert screen.state.theme.name == "In no theme"
        await press(pilot, "g", "down", "enter", "down")
        theme = project.snapshot.catalog.theme(groups[1].children[0])
        assert screen.state.theme.id == theme.id and screen.state.record == theme.members[0]
        assert project.snapshot.corpus.get(screen.state.record).title[:25] in screen_text(pilot.app)
        await press(pilot, "t")
        assert theme.terms[0].term[:25] in screen_text(pilot.app)
        await press(pilot, "left")
        assert screen.state.theme.id == groups[1].id and len(screen.themes.view) <= len(groups) + 1


async def test_levels_sorting_filtering_and_differences(project):
    async with exploring(project) as (pilot, screen):
        cluster = max(project.snapshot.catalog.summaries("overview"), key=lambda row: len(row.children))
        inner = project.snapshot.catalog.summary(cluster.children[-1])
        await press(pilot, "/", *inner.name, "enter")
        assert inner.id in [screen.themes.rows.identify(at) for at in screen.themes.view]
        await press(pilot, "escape")
        screen.apply(screen.state.jumped(Place("overview", (cluster.id,))))
        await press(pilot, "d")
        assert "Shared by most" in screen_text(pilot.app) and "Only in" in screen_text(pilot.app)
        await press(pilot, "1", "down", "enter", "o")
        sizes = [screen.themes.rows.values[at].row.size for at in screen.themes.view]
        assert screen.state.place.level == "1" and sizes == sorted(sizes, reverse=True)


async def test_a_focus_relabels_and_leads_down_to_passages(project):
    async with exploring(project) as (pilot, screen):
        await enter(pilot, "T", "AZT")
        assert screen.state.focus == "Drugs" and "go with zidovudine" in screen_text(pilot.app).lower()
        theme = screen.state.theme
        await press(pilot, "]", "[")
        assert screen.state.theme.id == theme.id
        await press(pilot, "3", "/", *"zidovudine", "enter", "enter")
        if pilot.app.screen is not screen:  # any mention, or a use
            await press(pilot, "enter")
        behind = project.snapshot.labelling().records_with("Drugs", "zidovudine", theme.members)
        assert screen.documents.rows.values.tolist() == behind.tolist() and "passage" in screen_text(
            pilot.app
        )
        await press(pilot, "enter")
        text = screen.reader.text
        marked = {text.plain[span.start : span.end].lower() for span in text.spans if span.style.underline}
        assert marked & {"zidovudine", "azt"}
        await press(pilot, "escape", "escape")
        assert screen.focused is screen.terms and len(screen.documents.rows.values) >= len(theme.members)


async def test_the_mouse_and_the_palette_choose_a_focus(project):
    async with exploring(project) as (pilot, screen):
        await pilot.click(offset=(screen_text(pilot.app).index("Diseases") + 1, 0))
        assert screen.state.focus == "Diseases"
        await press(pilot, "ctrl+p", *"focus: genes", "enter")
        assert screen.state.focus == "Genes" and "[Genes]" in screen_text(pilot.app)


async def test_the_list_goes_on_past_the_cutoff_and_says_why(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "1", "down", "4")
        await press(pilot, "G")
        assert screen.state.record not in screen.state.theme.members and " past " in screen_text(pilot.app)
        await press(pilot, "w")
        assert "Not a member" in screen_text(pilot.app)
        await press(pilot, "escape", "g", "w")
        assert "A core member" in screen_text(pilot.app) and "the cutoff" in screen_text(pilot.app)


async def test_searches_make_selections_that_escape_leaves(project):
    async with exploring(project) as (pilot, screen):
        start = screen.state.place
        await enter(pilot, "f", "pentamidine year:1990-")
        expected = project.snapshot.select(match="pentamidine", years=(1990, 9999))
        assert screen.state.theme.members.tolist() == expected.tolist()
        assert any("pentamidine" in entry.text for entry in screen.terms.rows.values)
        await press(pilot, "escape")
        assert screen.state.place == start
        await enter(pilot, "F", "retinitis AND NOT pentamidine")
        assert screen.state.theme.id == project.themes(match="retinitis AND NOT pentamidine")[0].id
        await enter(pilot, "f", "(unclosed")
        assert "never closes" in screen_text(pilot.app)


async def test_commands_take_the_marked_or_the_filtered_records(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "4", "/", *"treatm", "enter")
        found = np.intersect1d(project.snapshot.select(match="treatm*"), screen.state.theme.members)
        assert 0 < len(found) < len(screen.state.theme.members)
        assert sorted(screen.state.chosen_records().members) == found.tolist()
        await press(pilot, "space", "space")
        assert len(screen.state.chosen_records().members) == 2


async def test_a_selection_is_analysed_and_escape_goes_back(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "a")
        inner = pilot.app.screen
        assert sorted(inner.state.shelf.catalog.records) == sorted(screen.state.theme.members)
        assert inner.state.theme.id.startswith("S1.")
        await press(pilot, "escape")
        assert pilot.app.screen is screen and "S1 " in screen_text(pilot.app)


async def test_k_means_is_built_on_first_use(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "1", "/", *"means", "enter")
        await enter(pilot, "enter", "5")
        assert screen.state.place.level == "k-means" and len(screen.themes.view) == 5


async def test_copying_offers_a_file(project, tmp_path):
    async with exploring(project) as (pilot, _):
        await press(pilot, "1", "down", "Q")
        assert re.search(r"precision \d+%, recall \d+%", screen_text(pilot.app))
        assert "[tiab]" in pilot.app.clipboard
        await press(pilot, "x")
        await enter(pilot, "r", "80")
        assert "aiming at 80%" in screen_text(pilot.app) and "[tiab]" not in pilot.app.clipboard
        await enter(pilot, "s", str(tmp_path / "query.txt"))
        assert (tmp_path / "query.txt").read_text().strip() == pilot.app.clipboard != ""


async def test_the_next_start_returns_to_the_same_place(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "down", "enter", "down", "]", "4", "down", "down", "enter")
        place = screen.state.place
    async with exploring(Project.open(project.folder.path)) as (pilot, screen):
        assert screen.state.place == place and screen.state.focus == "Drugs" and screen.state.reading


async def test_a_collection_too_small_for_themes_can_be_read(tmp_path):
    project = Project.open(tmp_path / "few.themes", create=True)
    project.add([Record("a", "[Translated] benzo[a]pyrene", "Ends [/b] here.")])
    project.build()
    async with exploring(project, size=(80, 24)) as (pilot, _):
        assert "can still be read" in screen_text(pilot.app)
        await press(pilot, "4", "enter")
        assert "benzo[a]pyrene" in screen_text(pilot.app) and "Ends [/b] here." in screen_text(pilot.app)


async def test_a_resize_keeps_the_pane_that_has_the_keys(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "3")
        await pilot.resize_terminal(80, 24)
        await settle(pilot)
        assert [pane.display for pane in (screen.levels, screen.themes, screen.terms, screen.documents)] == [
            False,
            True,
            True,
            False,
        ]
        await press(pilot, "z")
        assert [pane.display for pane in (screen.levels, screen.themes, screen.terms, screen.documents)] == [
            False,
            False,
            True,
            False,
        ]


async def test_enter_opens_a_theme_to_its_sub_themes_and_left_folds_them(project):
    catalog = project.snapshot.catalog
    holder = next(row for row in catalog.summaries() if row.children and row.parent is None)
    async with exploring(project) as (pilot, screen):
        screen.apply(to_theme(screen.state, holder.id))
        await press(pilot, "enter", "down")
        child = catalog.theme(holder.children[0])
        assert screen.state.place.path[1:] == (holder.id, child.id)
        assert f"{fold(child.terms)[0].share:.0%}" in screen_text(pilot.app)
        await press(pilot, "left", "left")
        assert len(screen.state.place.path) == 1 and len(screen.themes.view) == len(screen.themes.rows.top)


async def test_growth_shows_only_where_it_is_no_chance_with_its_counts(project):
    catalog = project.snapshot.catalog
    async with exploring(project, size=(160, 40)) as (pilot, screen):
        await press(pilot, "1", "down", "2", "o", "o")
        first = screen.themes.current.row
        assert first.growth == max(row.growth for row in catalog.summaries() if row.growth is not None)
        assert catalog.timeline.describe(first) in screen_text(pilot.app)
        await press(pilot, "G")
        assert "×" not in next(line for line in screen_text(pilot.app).splitlines() if "┃›" in line)


async def test_labels_sort_by_count(project):
    async with exploring(project) as (pilot, screen):
        await press(pilot, "]")
        await press(pilot, "3", "o")
        listed = [screen.terms.rows.values[at].label for at in screen.terms.view]
        labelling, state = project.snapshot.labelling(), screen.state
        assert listed == labelling.labels(state.theme.members, state.focus, 100, by_count=True)


async def test_two_marked_values_of_a_column_are_compared(tmp_path):
    answers = {"Japan": "The wifi kept dropping in room", "UK": "Street noise kept us awake in room"}
    project = Project.open(tmp_path / "hotel.themes", create=True)
    project.add(
        [{"text": f"{text} {n}", "country": name} for name, text in answers.items() for n in range(30)]
    )
    async with exploring(project) as (pilot, screen):
        await press(pilot, "x")
        assert "Mark two" in screen_text(pilot.app) and "Genes" not in screen.state.shelf.foci
        await press(pilot, "ctrl+p", *"focus: country", "enter")
        await press(pilot, "3", "space", "space", "x")
        assert "wifi" in screen_text(pilot.app) and "noise" in screen_text(pilot.app)
        await press(pilot, "enter")
        assert screen.state.place.level == "selections" and len(screen.state.theme.members) == 30


async def test_screening_starts_on_all_records_and_the_key_line_says_what_waits(project):
    async with exploring(project, size=(80, 24)) as (pilot, screen):
        assert "R screen all" in screen_text(pilot.app)
        project.review("sample-0009", "include")
        await press(pilot, "R")
        assert type(pilot.app.screen).__name__ != "Explorer"
        while pilot.app.screen is not screen:
            await press(pilot, "escape")
        waiting = len(project.snapshot.corpus) - 1
        assert re.search(f"R .*{waiting:,} abstracts", screen_text(pilot.app).splitlines()[-1])


async def test_a_search_says_which_words_it_added(project):
    async with exploring(project) as (pilot, _):
        await enter(pilot, "f", "azidothymidine")
        assert "zidovudine" in pilot.app.message[0].lower()


async def test_the_work_of_another_process_comes_in(project):
    async with exploring(project) as (pilot, screen):
        with Project.open(project.folder.path) as other:
            other.edit(screen.state.theme_id, name="Named elsewhere")
        screen.act(starting.keep_up)
        await settle(pilot)
        assert "Named elsewhere" in screen_text(pilot.app)
