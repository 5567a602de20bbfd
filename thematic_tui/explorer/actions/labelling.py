"""The focus, the views of the Terms pane, and the way from a label down to its passages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.arrays import Numbers
from engine.errors import ThematicError
from engine.index.notation import mark_terms
from engine.jobs import Job
from engine.labels.model import Passage, Use
from engine.themes.model import keep_members
from thematic_tui.explorer.effects import Action, Choose, Open, Outcome, Run, named
from thematic_tui.explorer.entries import TermEntry
from thematic_tui.explorer.shelf import selection
from thematic_tui.explorer.state import DIFFERENCES, LABELS, RAW, TERMS, Behind, Place, State
from thematic_tui.keys import with_keys
from thematic_tui.text import counted
from thematic_tui.widgets.reader import is_long, term_passages

_USES = {None: "", Use.THERAPY: " (therapy)", Use.ADVERSE: " (adverse)"}


def turn_focus(state: State, step: int) -> State:
    foci = state.shelf.foci
    here = foci.index(state.focus) if state.focus in foci else 0
    return state.under_focus(foci[(here + step) % len(foci)])


def switch_view(state: State, view: str) -> State:
    """To a view of the Terms pane, or back from it. The pane is brought into sight."""
    view = TERMS if state.term_view == view else view
    switched = state.but(term_view=view, marked_entries=(), lower_pane="terms")
    return (
        switched.in_pane("terms")
        if view == LABELS or state.place.pane in ("documents", "reader") or state.zoomed
        else switched
    )


def matrix(state: State) -> Open:
    from thematic_tui.screens.matrix import MatrixScreen

    state.shelf.catalog.require_built()
    built = list(state.shelf.levels)
    level = state.place.level if state.place.level in built else built[0]

    def go(now: State, chosen: tuple[str, str, str | None]) -> Outcome:
        theme_id, focus, label = chosen
        there = now.jumped(Place(level, (theme_id,))).under_focus(focus)
        return there, _list_label(there, label, None) if label else None

    return Open(MatrixScreen(state.shelf.labelling, level, state.focus, state.theme_id), go)


def compare(state: State) -> Outcome:
    """Two marked themes, or the members that have each of two marked labels or terms."""
    from thematic_tui.screens.compare import CompareScreen

    if len(state.marked_entries) == 2 and (state.entries or len(state.marked_themes) != 2):
        sides = [(entry.text, _members_with(state, entry)) for entry in state.marked_entries]
    elif len(state.marked_themes) == 2:
        sides = [(theme.name, theme.members) for theme in map(state.shelf.theme, state.marked_themes)]
    else:
        raise ThematicError(
            with_keys("Mark two themes, labels or terms with {table.mark}, then press {explorer.compare}.")
        )
    return Open(
        CompareScreen(state.shelf.labelling, *sides), lambda now, behind: now.in_selection(selection(*behind))
    )


def _members_with(state: State, entry: TermEntry) -> Numbers:
    from engine.index.current import records_with

    members = state.theme.members
    if entry.label:
        return state.shelf.labelling.records_with(state.focus, entry.text, members, None)
    holders = [records_with(state.shelf.corpus, term) for term in entry.terms]
    return members[np.isin(members, np.concatenate([members[:0], *holders]))]


def open_entry(state: State) -> Outcome:
    if state.entry is None or (label := state.entry.label) is None:
        return _list_term(state, state.entry) if state.entry and state.entry.terms else None
    uses = [
        (f"{words}: {counted(count, 'record')}", partial(_list_label, label=label.label, use=use))
        for words, count, use in (
            ("Any mention", label.documents, None),
            ("Therapeutic use, or drug therapy", label.therapy, Use.THERAPY),
            ("Adverse effects, or chemically induced", label.adverse, Use.ADVERSE),
        )
        if count
    ]
    if len(uses) == 1:
        return _list_label(state, label.label, None)
    return Choose(label.label, uses, "By MeSH qualifiers. A mention is not a cause")


def _list_label(state: State, label: str, use: Use | None) -> Run:
    labelling, focus, members = state.shelf.labelling, state.focus, state.theme.members
    return _list_behind(
        state,
        label + _USES[use],
        lambda: labelling.records_with(focus, label, members, use),
        lambda number: labelling.passages(number, focus, label),
    )


def _list_term(state: State, entry: TermEntry) -> Run:
    def passages(number: int) -> list[Passage]:
        record = state.shelf.corpus.get(number)
        found = [
            Passage(field, 0, *span, entry.text)
            for field in ("title", "abstract")
            for span in mark_terms(getattr(record, field), entry.terms)
        ]
        headings = term_passages(record, entry.terms)
        return found + [
            Passage(field, getattr(record, field).index(heading), 0, len(heading), entry.text)
            for field in ("mesh", "keywords")
            for heading in headings[field]
        ]

    return _list_behind(state, entry.text, partial(_members_with, state, entry), passages)


def _list_behind(
    state: State, name: str, records: Callable[[], Numbers], passages: Callable[[int], Sequence[Passage]]
) -> Run:
    theme = state.theme

    def gather(_now: State, _job: Job) -> Behind:
        having = keep_members(theme, np.isin(theme.members, records()))
        if not len(having.members):
            raise ThematicError(f"None of these records has {name}.")
        if not is_long(state.shelf.corpus.get(first := int(having.members[0]))):
            passages(first)  # the first use may load a matcher
        return Behind(name, replace(having, id="", name=f"{theme.name} with {name}"), passages)

    def show(now: State, behind: Behind) -> Outcome:
        if now.theme_id != theme.id:
            return None
        return now.but(behind=behind, marked_records=()).at(now.place._replace(record=None, pane="documents"))

    return Run(f"Finding {name}", gather, show, "behind", replace=True)


ACTIONS: dict[str, Action] = {
    "next_focus": partial(turn_focus, step=1),
    "previous_focus": partial(turn_focus, step=-1),
    "raw_terms": partial(switch_view, view=RAW),
    "labels": partial(switch_view, view=LABELS),
    "differences": partial(switch_view, view=DIFFERENCES),
    **named(matrix, compare),
}
