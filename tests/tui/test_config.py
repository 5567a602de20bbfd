import re
from pathlib import Path

import pytest

from engine.errors import InputError
from tests.tui.pilot import exploring, press, screen_text
from thematic_tui import colours
from thematic_tui.config import load_config
from thematic_tui.keys import TABLE
from thematic_tui.pacing import Pacing


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("THEMATIC_CONFIG", str(tmp_path / "config.toml"))
    yield tmp_path / "config.toml"
    colours.use({})


async def test_own_keys_and_colours(project, config):
    config.write_text('[keys]\nexplorer.next_focus = ["f9", "."]\n[colours]\nterm = "bold yellow"\n')
    async with exploring(project) as (pilot, screen):
        await press(pilot, "]", ".")
        assert screen.state.focus == "Drugs" and "[ F9 focus" in screen_text(pilot.app)
        assert colours.style("term").color.name == "yellow"


async def test_hints_name_your_own_keys(project, config):
    config.write_text('[keys]\nexplorer.raw_terms = "f5"\n')
    async with exploring(project) as (pilot, _):
        assert "F5 raw · l labels" in screen_text(pilot.app)


def test_every_hint_names_a_command_that_exists():
    sources = "".join(
        path.read_text(encoding="utf-8") for path in Path(colours.__file__).parent.rglob("*.py")
    )
    scopes = "|".join({key.scope for key in TABLE.values()} - {"screen", "table", "text", "app"})
    named = re.findall(rf"(?:{{|key_for\(.)((?:{scopes})\.\w+)", sources)
    assert len(named) > 30 and set(named) <= set(TABLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[keys]\nexplorer.seed = "q"', "would mean both"),
        ('[keys]\nexplorer.sow = "9"', "no command is called"),
        ('[colours]\nterm = "ultraviolet"', "ultraviolet"),
        ("[keys", "line 1|end of document"),
    ],
)
def test_a_bad_setting_names_its_cause(config, text, cause):
    config.write_text(text)
    with pytest.raises(InputError, match=cause):
        load_config()


def test_the_manual_lists_the_explorers_keys_and_every_colour():
    page = (Path(__file__).parents[2] / "docs" / "keys.md").read_text(encoding="utf-8")
    names = [name for name in TABLE if re.match(r"(explorer|screen|table|app)\.", name)]
    assert [name for name in (*names, *colours.DEFAULTS) if f"`{name}`" not in page] == []


def test_a_held_key_draws_no_more_than_a_slow_link_carries():
    pacing, sent = Pacing(), 0
    for press_number in range(300):
        now = press_number / 30
        pacing.key_pressed("down", now)
        if not pacing.wait(now):
            pacing.drew(5000, now)
            sent += 5000
    assert 100_000 < sent < 10 * 32_000 and pacing.wait(now + 0.1) == 0
