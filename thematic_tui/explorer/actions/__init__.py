"""What the keys and the panes' messages do: functions from a state to a new one, or to effects."""

from thematic_tui.explorer import messages
from thematic_tui.explorer.actions import (
    building,
    curating,
    finding,
    handing_on,
    labelling,
    moving,
    picturing,
    seeding,
    steering,
)  # fmt: skip
from thematic_tui.explorer.effects import Action, Explore, Outcome
from thematic_tui.explorer.state import Place, State

# By the names in the table of keys.
ACTIONS: dict[str, Action] = {
    name: action
    for module in (building, curating, finding, handing_on, labelling, moving, picturing, seeding, steering)
    for name, action in module.ACTIONS.items()
}
_ON_ENTER: dict[str, Action] = {
    "levels": building.open_level,
    "themes": moving.open_theme,
    "terms": labelling.open_entry,
    "documents": lambda state: state.in_pane("reader"),
}


def answer(state: State, message: messages.Message) -> Outcome:
    place = state.place
    match message:
        case messages.LevelPointed(level):
            if level is None or level == place.level:
                return state
            return state.at(state.last_in.get(level, Place(level))._replace(pane=place.pane))
        case messages.ThemePointed(path, marked):
            record = place.record if path[-1:] == place.path[-1:] else None
            moved = state if path == place.path else state.at(place._replace(path=path, record=record))
            return moved.but(marked_themes=marked, opened=state.opened.union(path[:-1]))
        case messages.EntryPointed(entry, entries):
            return state.but(entry=entry, marked_entries=entries)
        case messages.RecordPointed(record, records, text):
            moved = state.but(place=place._replace(record=record), marked_records=records, record_filter=text)
            return (
                moved.but(reading=False).in_pane("documents") if record is None and state.reading else moved
            )
        case messages.RowChosen("map"):
            return state.in_pane("documents")
        case messages.RowChosen(pane):
            return _ON_ENTER[pane](state.in_pane(pane))
        case messages.AnalysisChosen(selection_id):
            return Explore(selection_id)
        case messages.FocusChosen(focus):
            return state.under_focus(focus)
        case messages.Described(theme):
            return state.but(described=theme)
        case messages.LabelsWanted():
            return labelling.match_foci(state)
