"""Helpers for driving a screen in process."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key, key_to_character

from thematic_tui.app import ThematicApp
from thematic_tui.explorer.screen import Explorer
from thematic_tui.widgets.canvas import Canvas


@asynccontextmanager
async def showing(screen, size=(120, 40)):
    """Textual's Pilot, on an app that shows this screen."""
    async with ThematicApp(screen).run_test(size=size) as pilot:
        await settle(pilot)
        yield pilot


@asynccontextmanager
async def exploring(project, size=(120, 40)):
    screen = Explorer(project)
    async with showing(screen, size) as pilot:
        yield pilot, screen


async def settle(pilot, timeout=120):
    """Wait until the background jobs are done and the screen is drawn."""
    deadline = time.monotonic() + timeout
    calm = 0
    while calm < 2 and pilot.app.is_running and not pilot.app._exit:
        assert time.monotonic() < deadline, f"still running: {pilot.app.jobs.status()}"
        await pilot.pause(0)
        busy = not pilot.app.jobs.idle or pilot.app.pacing.held_for(time.monotonic()) or pilot.app._put_off
        # On a loaded machine, pacing can hold a drawing back after all else is done.
        busy = busy or (pilot.app.is_running and any(each._due for each in _canvases(pilot.app)))
        calm = 0 if busy else calm + 1
        await asyncio.sleep(0.01 if busy else 0)


def _canvases(app):
    return [each for screen in app.screen_stack[-1:] for each in screen.query(Canvas)]


async def until(pilot, condition, timeout=30):
    """For what happens while a job runs, when `settle` would wait for the job."""
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, screen_text(pilot.app)
        await pilot.pause(0.01)


async def send(pilot, *keys):
    """Send keys all at once, as a slow link does. Far quicker than `pilot.press`."""
    for key in keys:
        name = _character_to_key(key) if len(key) == 1 else key
        pilot.app.post_message(events.Key(name, key if len(key) == 1 else key_to_character(key)))
    for _ in range(2):
        await pilot.pause(0)


async def press(pilot, *keys):
    await send(pilot, *keys)
    await settle(pilot)


async def enter(pilot, key, text):
    """Press a key that asks for a text, and answer."""
    await press(pilot, key)
    pilot.app.screen.field.value = text
    await press(pilot, "enter")


def screen_text(app):
    """All that the top screen shows, as plain lines."""
    return "\n".join(strip.text.rstrip() for strip in app.screen._compositor.render_strips())
