"""Help and the palette, both made from the keys that are live."""

from collections.abc import Callable
from functools import partial
from inspect import cleandoc
from itertools import zip_longest
from textwrap import wrap
from typing import Any, NamedTuple

from rich.text import Text
from textual.screen import Screen

from thematic_tui.colours import styled
from thematic_tui.keys import TABLE, key_name
from thematic_tui.screens.dialogs import WIDTH, Choice, Notice
from thematic_tui.widgets.rows import ListColumn, ListRows

_KEYS_WIDTH = 12
_SHARED_SCOPES = ("table", "text", "screen", "app")


class Command(NamedTuple):
    keys: str
    help: str
    id: str
    group: str
    run: Callable[[], object]


def live_commands(screen: Screen[Any]) -> list[Command]:
    """Those of the screen first, in the order of the table of keys."""
    app = screen.app
    keys: dict[str, list[str]] = {}
    runs = {}
    for node, binding, enabled, _ in screen.active_bindings.values():
        if enabled and binding.id in TABLE:
            keys.setdefault(binding.id, []).append(key_name(binding.key))
            runs[binding.id] = partial(app.call_next, app.run_action, binding.action, node)
    rows = sorted((key for key in TABLE.values() if key.id in keys), key=lambda k: k.scope in _SHARED_SCOPES)
    return [Command(" ".join(keys[key.id]), key.help, key.id, key.group, runs[key.id]) for key in rows]


def help_box(screen: Screen[Any], explanation: str) -> Notice:
    room = max(min(WIDTH, screen.size.width) - 4 - _KEYS_WIDTH, 10)
    groups: dict[str, list[Command]] = {}
    for command in live_commands(screen):
        groups.setdefault(command.group or "Keys", []).append(command)
    lines = []
    for paragraph in filter(None, cleandoc(explanation).split("\n\n")):
        if paragraph.startswith("# "):
            heading, _, paragraph = paragraph.partition("\n")
            lines.append(styled(heading[2:], "heading"))
        lines += [Text(paragraph.replace("\n", " ")), Text()]
    for group, commands in groups.items():
        lines.append(styled(group, "heading"))
        for command in commands:
            for keys, part in zip_longest([command.keys], wrap(command.help, room), fillvalue=""):
                lines.append(Text.assemble(styled(f"{keys:<{_KEYS_WIDTH}}", "key"), part))
        lines.append(Text())
    return Notice("Help", Text("\n").join(lines[:-1]), "The keys follow · {text.page_down} turns the page")


def palette(screen: Screen[Any], others: list[tuple[str, Callable[[], object]]]) -> Choice:
    commands = live_commands(screen) + [Command("", name, "", "", run) for name, run in others]
    names = max(len(command.id) for command in commands)
    rows = ListRows(
        [ListColumn("", _KEYS_WIDTH - 2), ListColumn(""), ListColumn("", names, needs=90)],
        commands,
        lambda command: [styled(command.keys, "key"), command.help, styled(command.id, "quiet")],
    )
    return Choice("Commands", rows, search=True)
