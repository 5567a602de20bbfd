"""The boxes of the full-text stage: getting a report, attaching it, and linking it to its study."""

from functools import partial
from pathlib import Path

import numpy as np

from engine.errors import ThematicError
from engine.review import full_texts
from engine.review.decisions import ABSTRACT, FULL_TEXT, STUDY, counted
from engine.review.events import Said
from engine.review.protocol import abstracts_opened
from engine.review.tables import short_name
from thematic_tui.screens.copy import CopyScreen
from thematic_tui.screens.dialogs import Choice
from thematic_tui.screens.review.base import SittingScreen
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows


def open_text(screen: SittingScreen) -> None:
    """Over SSH no browser can be started, so the place goes to the terminal's clipboard."""
    number = screen.current_record()
    file = full_texts.attached(screen.seen, number)
    if not (place := str(file.resolve()) if file else full_texts.link_to(screen.seen.corpus.get(number))):
        raise ThematicError("This record has no DOI, PMID, address or attached file.")
    screen.open(CopyScreen("Its file" if file else "Its link", place, "full-text.txt"))


def attach(screen: SittingScreen) -> None:
    screen.require_saved()
    number = screen.sitting.current

    def take(typed: str) -> None:
        path, review = Path(typed).expanduser(), screen.review
        if path.is_dir():
            screen.run_job("Matching files", lambda _: match(path), attached)
        elif number is None:
            raise ThematicError("No record is on show, so give a folder.")
        else:
            screen.run_job("Attaching", lambda _: (full_texts.attach(review, {number: path}), 0), attached)

    def match(folder: Path) -> tuple[Said, int]:
        files, unmatched = full_texts.match_folder(screen.seen, folder)
        if not files:
            raise ThematicError("No file's name fits a record.")
        return full_texts.attach(screen.review, files), len(unmatched)

    def attached(result: tuple[Said, int]) -> None:
        event, left = result
        says = f"Attached {counted(len(event.entries), 'file')}."
        screen.apply(event, says=f"{says} {left:,} more fit no single record." if left else says)

    hint = "A file for this record, or a folder of files named by DOI, PMID, title, or author and year."
    screen.ask_for_text("Attach", take, hint=hint)


def link(screen: SittingScreen) -> None:
    seen, number = screen.seen, screen.current_record()

    def cells(other: int) -> list[Cell]:
        if other == number:
            return ["", "A study of its own"]
        record = seen.corpus.get(other)
        return [seen.shared(STUDY, other) or short_name(record), record.title]

    def chosen(other: int) -> None:
        if other == number:
            event = full_texts.unlink(screen.review, [number])
        else:
            event = full_texts.link(screen.review, seen.reviewer, [other, number])
        screen.apply(event, says=event.says)

    others = [other for other in np.flatnonzero(seen.pool(FULL_TEXT)).tolist() if other != number]
    rows = ListRows([ListColumn("study"), ListColumn("title", share=3)], [*others, number], cells)
    screen.open(Choice("This reports the same study as", rows, search=True), chosen)


def open_abstracts(screen: SittingScreen) -> None:
    if ABSTRACT not in screen.seen.blind_at:
        raise ThematicError("The full texts that others passed are on your list already.")

    def opened() -> None:
        screen.sitting.set_stage(FULL_TEXT)
        screen.moved()

    options = [("Add them, and stop being blind at the first stage", abstracts_opened(screen.seen.reviewer))]
    screen.choose("The full texts that others passed", options, partial(screen.write, then=opened))
