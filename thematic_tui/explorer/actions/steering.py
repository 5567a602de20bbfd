"""Steering a theme. Each step regrows it in the background, and is one step to undo."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from rich.text import Text

from engine.catalog.naming import MINE
from engine.errors import ThematicError
from engine.jobs import Job
from engine.themes.growing.recipe import Changes
from engine.themes.spellings import in_words
from thematic_tui.colours import styled
from thematic_tui.explorer.effects import Action, Ask, Outcome, Run, Say, Tell, named
from thematic_tui.explorer.state import State, Step
from thematic_tui.keys import with_keys
from thematic_tui.text import first_words, plain

_LISTED = 200  # of the records that came, and of those that went


def steer_terms(state: State, how: str, doing: str) -> Outcome:
    spellings = 1 if how == "pin" else None  # a ban takes every spelling, and a pin the best one
    entries = [entry for entry in state.entries if entry.terms or entry.label]
    if terms := tuple(term for entry in entries for term in entry.terms[:spellings] or [entry.text]):
        already = set(terms) <= set(state.theme.recipe.get(how, ()))
        return _toggle(state, how, f"{doing} {', '.join(entry.text for entry in entries)}", terms, already)
    hint = "A word or a phrase. In the Terms pane, the key takes the term under the cursor."
    for key, name in (("pin", "Pinned"), ("ban", "Banned")):
        if given := state.theme.recipe.get(key):
            hint += f"\n{name}: {', '.join(given)}"
    return Ask(f"Term to {how}", lambda now, text: steer(now, f"{doing} {text}", **{how: (text,)}), hint)


def steer_records(state: State, how: str, doing: str) -> Outcome:
    corpus, numbers = state.shelf.corpus, np.array(state.marked_records or [state.record])
    locked = np.isin(numbers, corpus.resolve(state.theme.recipe.get(how, [])))
    return _toggle(state, how, doing, tuple(corpus.ids(numbers)), bool(locked.all()))


def _toggle(state: State, how: str, doing: str, given: tuple[str, ...], already: bool) -> Outcome:
    """The same key on the same terms or records frees them."""
    if already:
        return steer(state, "Freeing", release=given)
    return steer(state, doing, **{how: given})


def steer(state: State, doing: str, **step: Any) -> Outcome:
    project, theme = state.project, state.theme
    project.folder.require_writable()
    if theme.cutoff is None:
        raise ThematicError(
            with_keys("A group or a selection cannot be steered. {explorer.seed} grows a theme from it.")
        )

    def regrow(now: State, job: Job) -> Step:
        from engine.catalog import growing

        # A step that this one waited for may have made a copy of the theme.
        last = now.step
        before = now.shelf.theme(
            last.theme_id if last and last is not state.step and last.from_id == theme.id else theme.id
        )
        growth = growing.steer(now.shelf.snapshot.catalog, before, job, **step)
        job.report("Saving")
        if not growth.formed:
            raise ThematicError(f"{growth.reason} The theme stays as it was.")
        after = project.save(growth.themes[0])
        return Step(f"{doing}: {after.name}", theme.id, after.id, Changes.between(before, after))

    return state.but(marked_records=(), marked_entries=()), Run(doing, regrow, _steered)


def _steered(state: State, step: Step) -> Outcome:
    state, copied, changed = state.but(step=step), "", step.changes
    if step.from_id != step.theme_id and state.theme_id == step.from_id:
        state = state.but(shelf=state.shelf.without(step.from_id), history=(*state.history, state.place))
        state = state.at(state.place._replace(level=MINE, path=(step.theme_id,)))
        copied = f"Steering a copy, {step.theme_id}. "
    return state, Say(
        f"{copied}Records +{len(changed.documents_came):,} −{len(changed.documents_went):,}, "
        f"terms +{len(changed.terms_came)} −{len(changed.terms_went)}. "
        + with_keys("{explorer.changes} lists them; {explorer.undo} undoes.")
    )


def changes(state: State) -> Tell:
    if state.step is None:
        raise ThematicError(
            with_keys("No theme has been steered yet. {explorer.widen} widens, {explorer.narrow} narrows.")
        )
    changed, came, went = state.step.changes, styled("+ ", "good"), styled("− ", "bad")
    lines: list[Text] = []
    for verb, sign, terms in (("came", came, changed.terms_came), ("went", went, changed.terms_went)):
        lines += _section(
            f"Terms that {verb}", sign, len(terms), ["{} ({})".format(*in_words(term)) for term in terms]
        )
    for verb, sign, numbers in (
        ("came", came, changed.documents_came),
        ("went", went, changed.documents_went),
    ):
        titles = [first_words(state.shelf.corpus.get(number)) for number in numbers[:_LISTED].tolist()]
        lines += _section(f"Records that {verb}", sign, len(numbers), titles)
    return Tell(state.step.title, lines[:-1])


def _section(heading: str, sign: Text, count: int, items: Sequence[str]) -> Iterator[Text]:
    yield styled(f"{heading}: {count:,}", "heading")
    yield from (Text.assemble(sign, plain(item)) for item in items)
    if count > len(items):
        yield styled(f"and {count - len(items):,} more", "quiet")
    yield Text()


ACTIONS: dict[str, Action] = {
    "widen": partial(steer, doing="Widening", widen=1),
    "narrow": partial(steer, doing="Narrowing", widen=-1),
    "pin": partial(steer_terms, how="pin", doing="Pinning"),
    "ban": partial(steer_terms, how="ban", doing="Banning"),
    "lock_in": partial(steer_records, how="lock_in", doing="Locking in"),
    "lock_out": partial(steer_records, how="lock_out", doing="Locking out"),
    **named(changes),
}
