"""A theme on one card: its size, its trend, its labels, and what its records say it is about."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from rich.text import Text
from textual import events
from textual.app import ComposeResult

from engine.catalog.labelling import Labelling
from engine.catalog.sentences import Sentence, key_sentences
from engine.figures.brief import NothingToDrawError
from engine.figures.calendar import calendar_of
from engine.jobs import Job
from engine.review.tables import short_name
from engine.themes.model import Summary, Theme
from thematic_tui.colours import style, styled
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.text import counted, one_line, plain
from thematic_tui.widgets.canvas import Line, Pane, fit, segments
from thematic_tui.widgets.charts import sparkline

_LABELS, _PERIODS = 6, 24
_HEADS, _LONGEST_LINE = 19, 110  # columns


class Card(NamedTuple):
    name: str
    facts: list[tuple[str, Text]]
    sentences: list[tuple[Sentence, str]]  # each with who wrote it and when
    labels: list[tuple[str, list[str]]]  # by focus


def card_of(labelling: Labelling, theme: Theme, row: Summary, job: Job) -> Card:
    catalog, corpus = labelling.catalog, labelling.catalog.corpus
    size = [f"{counted(row.size, 'record')}, {row.size / max(len(labelling.records), 1):.1%} of all"]
    if row.children:
        size.append(f"holds {counted(len(row.children), 'sub-theme' if row.kind == 'theme' else 'theme')}")
    if row.parent and catalog.has(row.parent):
        size.append(f"under {catalog.summary(row.parent).name}")
    facts = [("Size", plain(" · ".join(size)))]
    with suppress(NothingToDrawError):
        calendar = calendar_of(corpus, labelling.records, _PERIODS)
        shares = [None if np.isnan(share) else share for share in calendar.shares(theme.members).tolist()]
        if len(shares) - shares.count(None) > 1:
            line = styled(sparkline(shares), "accent")
            ends = calendar.start_name(0), calendar.start_name(len(shares) - 1)
            facts.append(
                (
                    "Trend",
                    Text.assemble(
                        f"{ends[0]} ", line, f" {ends[1]}", styled(f"  share, by {calendar.unit}", "quiet")
                    ),
                )
            )
    if catalog.timeline.periods:
        facts.append(("Growth", plain(catalog.timeline.describe(row) or "No more than chance explains")))
    if row.note:
        facts.append(("Note", plain(row.note)))
    labelling.prepare(job)
    labels = []
    for focus in labelling.foci():
        job.check()
        if found := labelling.labels(theme.members, focus.name, _LABELS):
            labels.append((focus.name, [label.label for label in found]))
    sentences = [(each, short_name(corpus.get(each.number))) for each in key_sentences(corpus, theme)]
    return Card(theme.name, facts, sentences, labels)


class CardPane(Pane):
    """The cursor goes through the sentences, and then scrolls on through the labels."""

    def __init__(self, card: Card) -> None:
        super().__init__(card.name)
        self.card, self.cursor, self._top, self._below = card, 0, 0, 0
        self._owners: list[int | None] = []  # the sentence that each line on show is of

    def move(self, step: int) -> None:
        if (step > 0 and self.cursor >= len(self.card.sentences) - 1) or (step < 0 and self._top):
            self._top += step
        else:
            self.cursor = max(self.cursor + step, 0)
        self.redraw()

    def sentence_at(self, y: int) -> int | None:
        return self._owners[y - 1] if 0 < y <= len(self._owners) else None

    def body(self, width: int, height: int) -> list[Line]:
        console, room = self.app.console, max(min(width - 2, _LONGEST_LINE), _HEADS + 2)
        lines: list[tuple[int | None, Text]] = []
        for head, text in self.card.facts:
            for count, part in enumerate(text.wrap(console, room - _HEADS)):
                lines.append((None, _headed("" if count else head, part)))
        for place, (sentence, source) in enumerate(self.card.sentences):
            text = Text.assemble(plain(sentence.text), styled(f" ({source})", "quiet"))
            is_current = place == self.cursor
            lines.append((None, Text()))
            for count, part in enumerate(text.wrap(console, room - 2)):
                part.rstrip()
                part.stylize(style("cursor") if is_current else "")
                lines.append(
                    (place, Text.assemble("  " if count else f"{'▸' if is_current else '·'} ", part))
                )
        lines.append((None, Text()))
        lines += [
            (None, _headed(focus, plain(_as_many_as_fit(labels, room - _HEADS))))
            for focus, labels in self.card.labels
        ]
        self._top = max(min(self._top, len(lines) - height), 0)
        self._below, shown = len(lines) - self._top - height, lines[self._top : self._top + height]
        self._owners = [owner for owner, _ in shown]
        return [segments(Text.assemble(" ", text), width, console) for _, text in shown]

    def notes(self) -> tuple[str, str]:
        more = f"↓ {counted(self._below, 'more line')}" if self._below > 0 else ""
        return with_keys("{card.read} reads the sentence's record · {screen.back} goes back"), more


class CardScreen(BaseScreen[int | None]):
    """Dismissed with the number of the record to read."""

    BINDINGS = bindings("card")
    HELP = """
    # The card
    The sentences are taken as they stand from the theme's best records, for being rich in its terms and for
    reading as general statements. They are what those authors say, and not a summary of the evidence.
    Below them are the labels of each focus that most set the theme apart. A focus with none is left out.
    """

    def __init__(self, card: Card) -> None:
        super().__init__()
        self.pane = CardPane(card)

    def body(self) -> ComposeResult:
        yield self.pane

    def action_down(self) -> None:
        self.pane.move(1)

    def action_up(self) -> None:
        self.pane.move(-1)

    def action_read(self) -> None:
        if self.pane.card.sentences and self.is_active:
            self.dismiss(self.pane.card.sentences[self.pane.cursor][0].number)

    def on_click(self, event: events.Click) -> None:
        if (place := self.pane.sentence_at(event.screen_y)) is not None:
            self.pane.cursor = place
            self.action_read()


def _headed(head: str, text: Text) -> Text:
    return Text.assemble(styled(fit(one_line(head), _HEADS - 1), "heading"), " ", text)


def _as_many_as_fit(labels: Sequence[str], width: int) -> str:
    joined = (" · ".join(labels[:count]) for count in range(len(labels), 0, -1))
    return next((text for text in joined if Text(text).cell_len <= width), labels[0])
