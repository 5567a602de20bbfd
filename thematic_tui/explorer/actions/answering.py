"""What the panes' messages do."""

from thematic_tui.explorer import messages
from thematic_tui.explorer.effects import Action, Explore, Outcome, Run
from thematic_tui.explorer.state import Place, State


def action_named(name: str) -> Action:
    from thematic_tui.explorer.actions.by_name import ACTIONS  # the first frame needs none of them

    return ACTIONS[name]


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
            return action_named(f"choose in {pane}")(state.in_pane(pane))
        case messages.AnalysisChosen(selection_id):
            return Explore(selection_id)
        case messages.FocusChosen(focus):
            return state.under_focus(focus)
        case messages.Described(theme):
            return state.but(described=theme)
        case messages.LabelsWanted():
            return _match_foci(state)


def _match_foci(state: State) -> Outcome:
    if state.focus in state.matching:
        return None
    labelling, focus = state.shelf.labelling, state.focus
    run = Run(
        f"{focus} labels",
        lambda _, job: labelling.summarise(job, focus),
        lambda now, _: now.but(matching=now.matching - {focus}),
        "labels",
    )
    return state.but(matching=state.matching | {focus}), run
