"""The boxes that show and change the protocol, and describe the searches."""

from functools import partial

from rich.text import Text

from engine.errors import ThematicError
from engine.review import searches
from engine.review.decisions import counted, parse_list
from engine.review.progress import draw_pilot
from engine.review.protocol import amend
from thematic_tui.colours import styled
from thematic_tui.keys import with_keys
from thematic_tui.screens.review.base import SittingScreen
from thematic_tui.text import one_line

WORDS_HINT = "Commas between words or phrases. A star stands for any ending: random*."
_CRITERIA_HINT = "Semicolons between criteria."
_VOTES_HINT = "1 or 2. With 2, records that have one vote wait for another."
_PARTS = {
    "include_if": ("Include if", _CRITERIA_HINT),
    "exclude_if": ("Exclude if", _CRITERIA_HINT),
    "words_for": ("Words for", WORDS_HINT),
    "words_against": ("Words against", WORDS_HINT),
    "reasons": ("Reasons for exclusion", "Up to nine, with semicolons between. Decisions keep theirs."),
    "abstract_votes": ("Votes on an abstract", _VOTES_HINT),
    "full_text_votes": ("Votes on a full text", _VOTES_HINT),
    "pilot": ("Records in the pilot", "They are drawn at random, and everybody screens them first."),
    "twice": ("Percentage to screen twice", "That share of the abstracts needs a second vote."),
}
_NUMBERS = ("abstract_votes", "full_text_votes", "pilot", "twice")
_WORDS = ("words_for", "words_against")
_KINDS = {searches.DATABASE: "A database", searches.REGISTER: "A register", searches.OTHER: "Another method"}


def show(screen: SittingScreen) -> None:
    blocks = [
        Text("\n").join([styled(heading, "heading"), *(Text(f"  {one_line(line)}") for line in lines)])
        for heading, lines in screen.seen.protocol.sections()
    ]
    blocks.append(styled(with_keys("{review.protocol} changes the protocol."), "quiet"))
    screen.tell("Protocol", Text("\n\n").join(blocks), commands=["review.protocol"])


def choose_part(screen: SittingScreen) -> None:
    options = [(f"{title}: {_as_text(screen, name)}", name) for name, (title, _) in _PARTS.items()]
    screen.choose("Change the protocol", options, partial(edit, screen))


def edit(screen: SittingScreen, name: str) -> None:
    title, hint = _PARTS[name]
    before = _as_text(screen, name)

    def keep(text: str) -> None:
        if text != before:
            screen.apply(*amend(**{name: _parsed(screen, name, text)}), says=f"{title}: {text}")

    screen.ask(title, keep, value=before, hint=hint)


def describe_search(screen: SittingScreen) -> None:
    """Ask in turn for a search's database, kind, date and strategy, or make it part of another."""
    every = searches.searches(screen.seen)

    def chosen(search: searches.Search) -> None:
        kinds = [(f"{label}…", partial(describe, search, kind)) for kind, label in _KINDS.items()]
        others = [
            (f"Part of {each.name}", partial(keep, each, search)) for each in every if each is not search
        ]
        screen.choose(f"What is {search.name}?", [*kinds, *others], lambda act: act())

    def describe(search: searches.Search, kind: str) -> None:
        def named(name: str) -> None:
            screen.ask("Searched on", partial(dated, name), value=search.date, hint="As 2024-03-05.")

        def dated(name: str, date: str) -> None:
            described = partial(keep, search, database=name, kind=kind, date=date)
            described()
            screen.ask_for_text("Strategy", lambda text: described(strategy=text), value=search.strategy)

        screen.ask("Its name", named, value=search.name, hint="Such as Embase (Ovid), or citation searching.")

    def keep(*parts: searches.Search, **facts: str) -> None:
        event = searches.describe(
            screen.seen, [each.number for part in parts for each in part.sources], **facts
        )
        screen.apply(event, says=f"Described: {event.database}")

    options = [
        (" · ".join(filter(None, (s.name, s.date, counted(s.identified, "record")))), s) for s in every
    ]
    screen.choose("Describe a search", options, chosen)


def begin_update(screen: SittingScreen) -> None:
    keys = [source.key for source in screen.seen.corpus.sources]
    screen.apply(
        *amend(previous=keys), says="The sources so far are the previous version. Import the new searches."
    )


def _as_text(screen: SittingScreen, name: str) -> str:
    value = getattr(screen.seen.protocol, name)
    if name in _NUMBERS:
        return str(len(value) if name == "pilot" else value)
    return (", " if name in _WORDS else "; ").join(value)


def _parsed(screen: SittingScreen, name: str, text: str) -> object:
    if name not in _NUMBERS:
        return parse_list(text) if name in _WORDS else text.split(";")
    if not (digits := text.rstrip("% ").replace(",", "")).isdecimal():
        raise ThematicError(f"'{text}' is not a whole number.")
    return draw_pilot(screen.seen, int(digits)) if name == "pilot" else int(digits)
