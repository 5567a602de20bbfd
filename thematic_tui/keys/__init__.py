"""Every screen's keys, in one table that bindings, help, the palette and the settings file all read.

Each module of this package adds its `KEYS`.
"""

from collections import defaultdict
from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules

from textual.binding import Binding, BindingType

from thematic_tui.keys.model import Key

TABLE: dict[str, Key] = {
    key.id: key
    for module in iter_modules(__path__)
    for key in getattr(import_module(f"{__name__}.{module.name}"), "KEYS", ())
}
# A screen's keys are live together with those of these scopes.
_SHARED = (("app", "screen", "table"), ("app", "screen", "text"))
_DIALOG = "dialog"


def bindings(scope: str) -> list[BindingType]:
    """A scope's `BINDINGS`. They have priority, so that keys that arrive together act in order."""
    return [
        Binding(key.keys, key.action, key.label, key.shown, priority=True, tooltip=key.help, id=key.id)
        for key in TABLE.values()
        if key.scope == scope
    ]


def clashes(changed: Mapping[str, str] | None = None) -> list[tuple[str, str, str]]:
    """Each key that would mean two things at once, with the ids of both. `changed` maps ids to new keys."""
    changed = changed or {}
    screens = {key.scope for key in TABLE.values()}.difference(*_SHARED, [_DIALOG])
    live_together = [{*shared, screen} for shared in _SHARED for screen in screens | {"screen"}]
    live_together += [{_DIALOG, *shared} - {"screen"} for shared in _SHARED]
    found = set()
    for scopes in live_together:
        meanings = defaultdict(list)
        for key in TABLE.values():
            if key.scope in scopes:
                for binding in Binding.make_bindings([(changed.get(key.id, key.keys), key.action)]):
                    meanings[binding.key].append(key.id)
        found |= {(name, ids[0], ids[1]) for name, ids in meanings.items() if len(ids) > 1}
    return sorted(found)
