"""The keys of the map, the chart and the card."""

from functools import partial

from thematic_tui.keys.model import Key

_map = partial(Key, "map", group="On the map")
_chart = partial(Key, "chart", group="In the chart")
_card = partial(Key, "card", group="On the card")

KEYS = [
    _map("move('left')", "left", "left", "Go to the nearest theme on the left"),
    _map("move('right')", "right", "right", "Go to the nearest theme on the right"),
    _map("move('up')", "up,k", "up", "Go to the nearest theme above"),
    _map("move('down')", "down,j", "down", "Go to the nearest theme below"),
    _map("turn('next')", "pagedown", "next", "Go to each theme in turn, even one that had no room"),
    _map("turn('previous')", "pageup", "previous", "The same, backwards"),
    _map("open", "enter", "zoom in", "Zoom into the theme's group, and then into its sub-themes"),
    _map("colour", "o", "colour", "Colour by group, growth, screening or a label's share", True),
    _map("mark", "space", "mark", "Mark or unmark the theme"),
    _chart("earlier", "left,h", "period", "Go to the period before", True),
    _chart("later", "right,l", "period", "Go to the period after", True),
    _chart("down", "down,j", "down", "Scroll to the next theme"),
    _chart("up", "up,k", "up", "Scroll to the previous theme"),
    _chart("measure", "m", "records / share", "Switch between records and their share of each period", True),
    _chart("export", "e", "figure", "Save it as a figure", True),
    _card("down", "down,j", "sentence", "Go to the next sentence, and then scroll", True),
    _card("up", "up,k", "sentence", "Go to the previous sentence", True),
    _card("read", "enter", "read", "Read the sentence's record", True),
]
