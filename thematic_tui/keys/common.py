"""The keys that work on every screen, and in every list or text."""

from functools import partial

from thematic_tui.keys.model import Key

_app = partial(Key, "app", group="Everywhere")
_screen = partial(Key, "screen", group="Everywhere")
_table = partial(Key, "table", group="In a list")
_text = partial(Key, "text", group="In a text")

KEYS = [
    _screen("help", "?,f1", "help", "Show the keys, and what the words mean", shown=True),
    _screen("palette", "ctrl+p,:", "commands", "Find any command by name"),
    _screen("next_pane", "tab", "next pane", "Go to the next pane"),
    _screen("previous_pane", "shift+tab", "previous pane", "Go to the previous pane"),
    _screen("back", "escape", "back", "Clear the filter or the marks, or else go back"),
    _screen("leave", "q", "quit", "Leave this screen; from the first one, quit"),
    _app("interrupt", "ctrl+c", "cancel", "Cancel the running job, or else quit"),
    _app("quit", "ctrl+q", "quit", "Quit from anywhere"),
    Key("dialog", "close", "escape,q", "close", "Close this box"),
    _table("down", "down,j", "down", "Move down"),
    _table("up", "up,k", "up", "Move up"),
    _table("page_down", "pagedown", "page down", "Move down a page"),
    _table("page_up", "pageup", "page up", "Move up a page"),
    _table("first", "g,home", "first", "Go to the first row"),
    _table("last", "G,end", "last", "Go to the last row"),
    _table("choose", "enter", "open", "Open the row"),
    _table("filter", "/", "filter", "Filter as you type; Enter keeps the filter, Esc drops it", shown=True),
    _table("sort", "o", "sort", "Sort by the next column"),
    _table("reverse", "O", "reverse", "Reverse the order"),
    _table("mark", "space", "mark", "Mark or unmark the row"),
    _text("down", "down,j", "down", "Scroll down"),
    _text("up", "up,k", "up", "Scroll up"),
    _text("page_down", "pagedown,space", "page down", "Scroll down a page"),
    _text("page_up", "pageup", "page up", "Scroll up a page"),
    _text("first", "g,home", "top", "Go to the top"),
    _text("last", "G,end", "end", "Go to the end"),
]
