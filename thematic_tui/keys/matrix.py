"""The keys of the overview at a glance, the heat map and the comparison."""

from functools import partial

from thematic_tui.keys.model import Key

_key = partial(Key, "matrix", group="At a glance")

KEYS = [
    _key("left", "left,h", "column", "Move to the column on the left", True),
    _key("right", "right,l", "column", "Move to the column on the right", True),
    _key("view", "v", "heat map / overview", "Switch between the overview and a focus's heat map", True),
    _key("previous_focus", "[", "focus", "Go to the previous focus", True),
    _key("next_focus", "]", "focus", "Go to the next focus", True),
    _key("measure", "m", "shading", "Shade the heat map by share, records, lift or score", True),
    _key("rows", "r", "rows", "Set the heat map against a column or another focus", True),
    _key("export", "e", "CSV", "Save what is on show as CSV", True),
    Key("compare", "export", "e", "CSV", "Save the differences as CSV", True, group="Compare"),
]
