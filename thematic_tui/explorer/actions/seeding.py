"""Growing a theme from records, terms or text, while the person keeps moving."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Numbers
from engine.catalog.naming import MINE
from engine.errors import ThematicError
from engine.jobs import Job
from engine.settings import MOST_SEEDS
from engine.themes.growing.recipe import Growth, Recipe
from engine.themes.model import Theme
from thematic_tui.explorer.effects import Action, Ask, Choose, Outcome, Run, Say, named
from thematic_tui.explorer.shelf import SELECTIONS, Shelf, is_stored
from thematic_tui.explorer.state import Place, State
from thematic_tui.keys import key_for, with_keys
from thematic_tui.text import counted

_HOLDERS_NAMED, _SEEDS_LOOKED_UP = 3, 20


def seed(state: State, soft: bool = False) -> Outcome:
    if entries := [entry for entry in state.entries if entry.terms or entry.label]:
        terms = tuple(entry.terms[0] if entry.terms else entry.text for entry in entries)
        source = ", ".join(entry.text for entry in entries)
        return state.but(marked_entries=()), _grow(source, terms=terms, soft=soft)
    on_a_result = (
        state.place.pane == "themes" and state.theme.kind == "selection" and not is_stored(state.theme_id)
    )
    if state.marked_records or on_a_result:
        return _from_listed(state, soft)
    return _from_records(state, np.array([state.record]), soft)


def seed_from(_state: State) -> Choose:
    by_id = Ask("Seed from records", _from_ids, "One or more, with spaces between.")
    by_text = Ask("Seed from text", _from_text, "Paste an abstract, or describe a subject.")
    by_terms = Ask("Seed from terms", _from_terms, "Words or phrases, with commas between.")
    options: list[tuple[str, Action]] = [
        ("A PMID, DOI or id…", lambda _: by_id),
        ("Pasted text…", lambda _: by_text),
        ("A few terms…", lambda _: by_terms),
        ("The records that are listed", _from_listed),
        ("The record under the cursor, by the soft EM, with probabilities", partial(seed, soft=True)),
    ]
    return Choose("Grow a theme from", options)


def newest(state: State) -> State:
    return state.jumped(state.newest)


def keep(state: State) -> Run:
    theme = state.chosen_records()
    if theme.id:
        raise ThematicError(
            with_keys("This theme is stored already. {explorer.keep} keeps an alternative or a selection.")
        )
    loose_id = state.theme_id if theme.members is state.theme.members else ""

    def kept(now: State, saved: Theme) -> Outcome:
        there = now.but(shelf=now.shelf.without(loose_id)).jumped(Place(MINE, (saved.id,)))
        return there, Say(f"Kept as {saved.id}. {key_for('explorer.undo')} undoes.")

    return Run("Keeping", lambda now, _: now.project.save(now.shelf.described(theme)), kept, saves=True)


def _from_listed(state: State, soft: bool = False) -> Outcome:
    members = state.chosen_records().members
    seeds = members if state.marked_records else members[:MOST_SEEDS]
    return state.but(marked_records=()), _from_records(state, seeds, soft)


def _from_ids(state: State, text: str) -> Outcome:
    number_of = state.shelf.corpus.number_of
    try:
        numbers = [number_of(text)]
    except ThematicError:
        numbers = [number_of(name.strip(",;")) for name in text.split() if name.strip(",;")]
    return _from_records(state, np.array(numbers, np.int32))


def _from_text(_state: State, text: str) -> Run:
    return _grow("your text", text=text)


def _from_terms(_state: State, text: str) -> Run:
    terms = tuple(filter(None, map(str.strip, re.split("[,;]", text))))
    return _grow(", ".join(terms), terms=terms)


def _from_records(state: State, numbers: Numbers, soft: bool = False) -> Outcome:
    ids = state.shelf.corpus.ids(numbers)
    source = ids[0] if len(ids) == 1 else counted(len(ids), "record")

    def say_meanwhile(now: State, line: str) -> Outcome:
        return Say(line) if now.newest is state.newest else None

    return (
        Run("", lambda now, _: _holders(now.shelf, numbers), say_meanwhile, "holders"),
        _grow(source, numbers, documents=tuple(ids), soft=soft),
    )


def _holders(shelf: Shelf, numbers: Numbers) -> str:
    seeds = numbers[:_SEEDS_LOOKED_UP].tolist()
    names = list(dict.fromkeys(row.name for number in seeds for row, _ in shelf.catalog.themes_of(number)))
    more = f" and {len(names) - _HOLDERS_NAMED} more" if len(names) > _HOLDERS_NAMED else ""
    listed = "; ".join(names[:_HOLDERS_NAMED]) + more
    return f"The seed is already in: {listed}." if names else "The seed is in no theme yet."


def _grow(source: str, numbers: Numbers | None = None, **seeds: Any) -> Run:
    def grow(state: State, job: Job) -> tuple[Growth, Theme | None, str]:
        from engine.catalog import growing

        project = state.project
        holders = "" if numbers is None else _holders(state.shelf, numbers)
        growth = growing.grow(state.shelf.catalog, Recipe(**seeds), job, state.shelf.within)
        job.report("Saving")
        keeps = growth.formed and not project.folder.read_only
        return growth, project.save(growth.themes[0]) if keeps else None, holders

    return Run(f"Growing from {source}", grow, lambda state, made: _grown(state, source, *made))


def _grown(state: State, source: str, growth: Growth, saved: Theme | None, holders: str) -> Outcome:
    if not growth.themes or not len(growth.themes[0].members):
        return Say(growth.reason, error=True)
    best, *others = growth.themes
    if saved:
        shelf, level, theme_id = state.shelf, MINE, saved.id
    else:
        shelf = state.shelf.listing(
            [best if growth.formed else replace(best, name=f"{best.name} of {source}")]
        )
        level, theme_id = SELECTIONS, shelf.under[SELECTIONS][-1]
    state = state.but(
        shelf=shelf.listing(others, theme_id),
        newest=Place(level, (theme_id,)),
        opened=state.opened | {theme_id},
    )
    key = key_for("explorer.newest")
    if not growth.formed:
        return state, Say(f"{growth.reason} {key} shows them.")
    remarks = " ".join(filter(None, (growth.reason, *growth.notes)))
    made = f"Grew {saved.id if saved else '(not saved)'} {best.name}: {counted(len(best.members), 'record')}"
    besides = f", and {counted(len(others), 'alternative')}" if others else ""
    return state, Say(f"{made}{besides}. {key} shows it. {remarks or holders}")


ACTIONS = named(seed, seed_from, newest, keep)
