"""Draws explorer.svg, map.svg and figure.svg from the sample data: python docs/screenshot.py"""

import asyncio
import io
import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.segment import Segments
from rich.terminal_theme import TerminalTheme

from engine.project import Project
from sample_data import SAMPLE
from thematic_tui.app import ThematicApp
from thematic_tui.explorer.actions.moving import to_theme
from thematic_tui.explorer.screen import Explorer
from thematic_tui.explorer.shelf import Shelf
from thematic_tui.explorer.state import State

SIZE = (120, 34)
PICTURES = {"explorer": ("]", "l"), "map": ("V",)}  # and the keys that lead to each
_EIGHT = [
    (30, 32, 38),
    (230, 100, 100),
    (130, 200, 120),
    (225, 195, 110),
    (100, 160, 240),
    (205, 130, 225),
    (85, 195, 205),
    (215, 218, 224),
]
COLOURS = TerminalTheme(_EIGHT[0], _EIGHT[-1], _EIGHT)


async def picture(project: Project, name: str) -> str:
    explorer = Explorer(State(Shelf(project, project.snapshot)))
    theme = project.themes(match="pneumocystis")[0]
    async with ThematicApp(explorer).run_test(size=SIZE) as pilot:
        await pilot.press(*PICTURES[name])
        await pilot.pause(1)
        explorer.apply(to_theme(explorer.state, theme.id))
        await pilot.pause(1)
        console = Console(width=SIZE[0], file=io.StringIO(), force_terminal=True, record=True)
        for line in explorer._compositor.render_strips():
            console.print(Segments(line), end="")
            console.print()
    svg = console.export_svg(title="thematic demo", theme=COLOURS, unique_id=name)
    return re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)  # the page then fetches nothing


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sample = Project.open(Path(folder) / "sample.themes", create=True)
        sample.add(SAMPLE)
        sample.build()
        for name in PICTURES:
            svg = asyncio.run(picture(sample, name))
            Path(__file__).with_name(f"{name}.svg").write_text(svg, encoding="utf-8")
        sample.figure("map").savefig(Path(__file__).with_name("figure.svg"), metadata={"Date": None})
