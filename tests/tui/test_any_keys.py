"""Random keys, on records with markup, escape sequences and wide characters in every field."""

import asyncio
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from engine.project import Project
from tests.tui.pilot import exploring, press
from thematic_tui.keys import TABLE

ODD = "[/b] [red]x \x1b[2J\x1b]0;t\x07 \u202e赤い薬 e\u0301 🧪\t"
# These quit, or start long work that other tests cover.
LEFT_OUT = {"q", "ctrl+q", "ctrl+c", "a", "B", "I"}
SCOPES = ("explorer", "table", "screen")
KEYS = sorted({key.keys.split(",")[0] for key in TABLE.values() if key.scope in SCOPES} - LEFT_OUT)
STEPS = st.sampled_from(
    [*([key] for key in KEYS), *[["enter"], ["escape"], ["down"], ["4"]] * 3, [*'[/b]"赤', "enter"]]
)


@pytest.fixture(scope="module")
def odd_project(sample_records, tmp_path_factory):
    def spoilt(record):
        texts = {name: ODD + getattr(record, name) for name in ("id", "title", "abstract", "journal")}
        lists = {
            name: (*getattr(record, name), ODD)
            for name in ("authors", "mesh", "keywords", "publication_types")
        }
        return replace(record, **texts, **lists)

    project = Project.open(tmp_path_factory.mktemp("odd") / "[b]odd.themes", create=True)
    project.add([*map(spoilt, sample_records[:250])])
    project.build()
    for row in project.snapshot.catalog.summaries("overview")[:2]:
        project.edit(row.id, name=ODD, note=ODD)
    return project.folder.path


async def drive(project, steps, size):
    async with exploring(project, size=size) as (pilot, _):
        for keys in steps:
            await press(pilot, *keys)
            assert pilot.app.fault is None
            for strip in pilot.app.screen._compositor.render_strips():
                assert cell_len(strip.text) == size[0] and not {"\x1b", "\x07", "\u202e", "\t"} & set(
                    strip.text
                )


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=25, max_size=40), st.sampled_from([(80, 24), (120, 40)]))
def test_no_keys_crash_it_or_let_an_escape_through(odd_project, tmp_path_factory, steps, size):
    folder = tmp_path_factory.mktemp("keys")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)  # exports land here
        asyncio.run(drive(Project.open(shutil.copytree(odd_project, folder / odd_project.name)), steps, size))
