"""Every screen's keys, in one table that bindings, help, the palette and the settings file all read."""

import re
from collections import defaultdict
from collections.abc import Mapping

from textual.binding import Binding, BindingType
from textual.keys import format_key

from thematic_tui.keys import common, explorer, matrix, pictures, review, sources
from thematic_tui.keys.model import Key

TABLE: dict[str, Key] = {
    key.id: key for module in (common, explorer, matrix, pictures, review, sources) for key in module.KEYS
}
# A screen's keys are live together with those of these scopes.
_SHARED = (("app", "screen", "table"), ("app", "screen", "text"))
_DIALOG = "dialog"
_MAP = {"app", "screen", "explorer", "map"}
_WITHOUT_LISTS = [{"app", "screen", "chart"}, {"app", "screen", "card"}, _MAP]
_OFF_ON_THE_MAP = ("explorer.left", "explorer.right")
_KEY_NAMES = {
    "escape": "Esc", "enter": "Enter", "pagedown": "PgDn", "pageup": "PgUp", "backspace": "Backspace",
}  # fmt: skip
_own: dict[str, str] = {}


def use(changed: Mapping[str, str]) -> None:
    _own.clear()
    _own.update(changed)


def key_name(key: str) -> str:
    """A key as a keyboard has it: "?" for question_mark, "Ctrl+P" for ctrl+p."""
    name = _KEY_NAMES.get(key) or format_key(key)
    return name if len(name) == 1 or key in _KEY_NAMES else key.title()


def key_for(command: str) -> str:
    """What a hint calls this command's key, which the person may have changed."""
    return key_name(_own.get(command, TABLE[command].keys).split(",")[0].strip())


def with_keys(hint: str) -> str:
    """Fill in each "{explorer.undo}". Nobody's own text may be part of the hint."""
    return re.sub(r"\{(\w+\.\w+)\}", lambda found: key_for(found[1]), hint)


def bindings(scope: str, through: str = "") -> list[BindingType]:
    """A scope's `BINDINGS`. They have priority, so that keys that arrive together act in order.

    With `through`, every key runs that one action, which is given the key's name.
    """
    return [
        Binding(
            key.keys,
            f"{through}({key.name!r})" if through else key.action,
            key.label,
            key.shown,
            priority=True,
            tooltip=key.help,
            id=key.id,
        )
        for key in TABLE.values()
        if key.scope == scope
    ]


def clashes(changed: Mapping[str, str] | None = None) -> list[tuple[str, str, str]]:
    """Each key that would mean two things at once, with the ids of both. `changed` maps ids to new keys."""
    changed = changed or {}
    screens = {key.scope for key in TABLE.values()}.difference(*_SHARED, *_WITHOUT_LISTS, [_DIALOG]) | {
        "explorer"
    }
    live_together = [{*shared, screen} for shared in _SHARED for screen in screens | {"screen"}]
    live_together += [{_DIALOG, *shared} - {"screen"} for shared in _SHARED]
    found = set()
    for scopes in live_together + _WITHOUT_LISTS:
        meanings = defaultdict(list)
        for key in TABLE.values():
            if key.scope in scopes and not (scopes == _MAP and key.id in _OFF_ON_THE_MAP):
                for binding in Binding.make_bindings([(changed.get(key.id, key.keys), key.action)]):
                    meanings[binding.key].append(key.id)
        found |= {(name, ids[0], ids[1]) for name, ids in meanings.items() if len(ids) > 1}
    return sorted(found)
