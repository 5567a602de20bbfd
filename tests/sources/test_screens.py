"""The start screen and the file picker."""

from pathlib import Path

from engine.project import Project
from sample_data import SAMPLE
from tests.sources.pubmed_server import PubMed
from tests.tui.pilot import press, screen_text, showing
from thematic_tui.naming import remember
from thematic_tui.screens.start import StartScreen


async def chosen(*keys):
    async with showing(StartScreen(), (80, 24)) as pilot:
        for key in keys:
            await press(pilot, key)
    return pilot.app.return_value


async def test_start_offers_recent_projects_the_demo_and_files(empty, saved, monkeypatch):
    files = [saved("title\nOne\n", f"exports/{name}") for name in ("[b].csv", "c.ris")]
    monkeypatch.chdir(files[0].parent)
    remember(empty.folder.path)
    assert await chosen("enter") == [empty.folder.path]
    assert await chosen("d") == [SAMPLE]
    assert await chosen("f", "space", "space", "enter") == files
    assert await chosen("f", "backspace", "i") == [files[0].parent]


async def test_start_shows_how_pubmed_read_a_query_and_then_fetches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with PubMed(range(1, 6)) as server:
        monkeypatch.setenv("THEMATIC_PUBMED_URL", server.url)
        async with showing(StartScreen(), (80, 24)) as pilot:
            for key in ("p", *"zzz", "enter"):
                await press(pilot, key)
            shown = screen_text(pilot.app)
            assert '"zzz"[All Fields]' in shown and "does not know zzz" in shown and "Fetch all 5" in shown
            await press(pilot, "enter")
    assert pilot.app.return_value == [Path("zzz.themes")]
    assert len(Project.open("zzz.themes").search()) == 5
