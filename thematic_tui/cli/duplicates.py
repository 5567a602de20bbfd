"""The `duplicates` command."""

from typing import Annotated

import typer

from engine.corpus import near
from engine.corpus.corpus import Corpus
from engine.corpus.joins import joined_records
from engine.snapshot import Snapshot
from thematic_tui.cli.common import print_json, print_table, progress_job, say
from thematic_tui.cli.options import Commands, JsonOption, Opened
from thematic_tui.text import one_line

app = Commands()

Pair = tuple[str, str] | None


@app.command()
def duplicates(
    project: Opened,
    join: Annotated[Pair, typer.Option(metavar="ID ID", help="Make two records one.")] = None,
    join_all: Annotated[
        str | None, typer.Option(metavar="WHY", help="Join each pair listed with this reason.")
    ] = None,
    distinct: Annotated[Pair, typer.Option(metavar="ID ID", help="Say that they are two papers.")] = None,
    joined: Annotated[bool, typer.Option("--joined", help="List the joins, with their rows.")] = False,
    split: Annotated[str | None, typer.Option(metavar="ID", help="Undo this record's last join.")] = None,
    row: Annotated[int | None, typer.Option(metavar="N", help="With --split, the row to take out.")] = None,
    review: Annotated[bool, typer.Option("--review", help="Judge the near matches on screen.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the near matches that wait to be judged. Join records, or undo a join."""
    corpus = project.snapshot.corpus
    if review:
        from thematic_tui import terminal
        from thematic_tui.screens.duplicates import DuplicatesScreen

        terminal.run(DuplicatesScreen(project))
        return
    if join:
        both = corpus.ids([corpus.number_of(name) for name in join])
        kept = project.join(*join)
        gone = both[0] if both[1] == kept else both[1]
        ids, message = [kept], f"{gone} is now part of {kept}. `--split {kept}` undoes it."
    elif join_all:
        matches = _waiting(project.snapshot)
        ids = project.join_all((each.one.id, each.other.id) for each in matches if each.reason == join_all)
        message = f"Pairs joined: {len(ids):,}."
    elif distinct:
        project.set_apart(*distinct)
        ids, message = list(distinct), "These stay two records, and leave the queue."
    elif split:
        ids = [project.record(split).id, project.split(split, row)]
        message = f"{ids[1]} is a record apart from {ids[0]}."
    else:
        return _list_joins(corpus, as_json) if joined else _list_near_matches(project.snapshot, as_json)
    print_json({"ids": ids}) if as_json else print(one_line(message))


def _waiting(now: Snapshot) -> list[near.NearMatch]:
    with progress_job() as job:
        return [near.describe(now.corpus, pair) for pair in near.waiting(now.corpus, now.log, job)]


def _list_near_matches(now: Snapshot, as_json: bool) -> None:
    matches = _waiting(now)
    if as_json:
        print_json(
            [
                {
                    "ids": [m.one.id, m.other.id],
                    "titles": [m.one.title, m.other.title],
                    "reason": m.reason,
                    "differences": [each._asdict() for each in m.differences],
                }
                for m in matches
            ]
        )
    elif matches:
        print_table(
            ("Record", "Other", "Why", "What differs", "Title"),
            ((m.one.id, m.other.id, m.reason, m.what_differs, m.one.title) for m in matches),
        )
    else:
        say("No near matches are waiting.")


def _list_joins(corpus: Corpus, as_json: bool) -> None:
    numbers = joined_records(corpus)
    rows = [
        {
            "id": name,
            "row": origin.row,
            "source": origin.name,
            "place": origin.place,
            "joined_by": origin.joined_by,
            "title": origin.record.title,
        }
        for number, name in zip(numbers, corpus.ids(numbers), strict=True)
        for origin in corpus.origins(number)
    ]
    if as_json:
        print_json(rows)
    else:
        print_table(
            ("Record", "Row", "Source", "Place", "Joined by", "Title"), (list(row.values()) for row in rows)
        )
