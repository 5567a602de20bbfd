"""`query` writes a search strategy."""

from enum import StrEnum
from typing import Annotated

import numpy as np
import typer

from engine.errors import ThematicError
from thematic_tui.cli.common import open_project, print_json, progress_job, say
from thematic_tui.cli.options import JsonOption, ProjectOption
from thematic_tui.text import counted, one_line

app = typer.Typer()

_MISSED_SHOWN = 30


class Syntax(StrEnum):
    PUBMED = "pubmed"
    OVID = "ovid"


def _share(typed: str) -> float:
    """95, 95% and 0.95 are the same."""
    try:
        number = float(typed.strip().removesuffix("%"))
    except ValueError:
        raise ThematicError(f"'{typed}' is no recall. Write a percentage, such as 95.") from None
    return number / 100 if number > 1 or "%" in typed else number


@app.command()
def query(
    theme_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="A theme or a cluster.")] = None,
    documents: Annotated[
        list[str] | None, typer.Option("--doc", metavar="ID", help="A record that it must find. Repeats.")
    ] = None,
    includes: Annotated[bool, typer.Option("--includes", help="Find the records that you included.")] = False,
    recall: Annotated[
        float, typer.Option(parser=_share, metavar="PERCENT", help="The share of them to find.")
    ] = "95%",  # type: ignore[assignment]
    syntax: Annotated[Syntax, typer.Option(case_sensitive=False, help="The database.")] = Syntax.PUBMED,
    path: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a search strategy for a theme, some records or your includes, and say what it misses here."""
    from engine.catalog.strategies import strategy

    if not (theme_id or documents or includes):
        raise ThematicError("Say what to find: a theme's id, --doc or --includes.")
    snapshot = open_project(path).snapshot
    corpus = snapshot.corpus
    wanted = [np.array([corpus.number_of(name) for name in documents or ()], np.int32)]
    wanted += [snapshot.catalog.theme(theme_id).members] if theme_id else []
    wanted += [snapshot.seen.includes()] if includes else []
    with progress_job() as job:
        made = strategy(corpus, np.concatenate(wanted), recall, syntax, job)
    if as_json:
        listed = {"blocks": [block._asdict() for block in made.blocks], "missed": corpus.ids(made.missed)}
        return print_json({**made._asdict(), **listed, "precision": made.precision, "recall": made.recall})
    print(one_line(made.query))
    if len(made.blocks) > 1:
        say(f"Its blocks alone find {', '.join(f'{block.found:,}' for block in made.blocks)}.")
    say(
        f"Here it finds {counted(made.found, 'record')}, with {made.right:,} of the {made.members:,} wanted: "
        f"precision {made.precision:.2f}, recall {made.recall:.2f}. A whole database will be less precise."
    )
    if len(made.missed):
        say("It misses:")
        for headline in corpus.headlines(made.missed[:_MISSED_SHOWN]):
            say(f"{headline.id}  {headline.title}")
    if len(made.missed) > _MISSED_SHOWN:
        say(f"… and {len(made.missed) - _MISSED_SHOWN:,} more, which --json lists.")
