"""The `review` commands that set a review up: its protocol, its searches, and an update."""

from pathlib import Path
from typing import Annotated

import typer

from engine.errors import ThematicError
from engine.review import searches, tables
from engine.review.decisions import counted, parse_list
from engine.review.progress import draw_pilot
from engine.review.protocol import amend
from thematic_tui.cli.common import print_json, print_table, say
from thematic_tui.cli.options import Commands, JsonOption, Opened
from thematic_tui.cli.review.common import report, seen_in
from thematic_tui.text import one_line

app = Commands()


@app.command()
def protocol(
    project: Opened,
    include_if: Annotated[list[str] | None, typer.Option(help="A criterion for inclusion. Repeats.")] = None,
    exclude_if: Annotated[list[str] | None, typer.Option(help="A criterion for exclusion. Repeats.")] = None,
    words_for: Annotated[str | None, typer.Option(help="Words to mark in green, between commas.")] = None,
    words_against: Annotated[str | None, typer.Option(help="Words to mark in red.")] = None,
    votes: Annotated[
        int | None, typer.Option(help="The votes that decide a record at each stage: 1 or 2.")
    ] = None,
    abstract_votes: Annotated[int | None, typer.Option(help="The same, for the first stage alone.")] = None,
    full_text_votes: Annotated[int | None, typer.Option(help="The same, for the full text alone.")] = None,
    pilot: Annotated[
        int | None, typer.Option(metavar="N", help="Draw N records for all to screen first.")
    ] = None,
    twice: Annotated[
        int | None, typer.Option(metavar="PERCENT", help="The share of abstracts that needs a second vote.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the protocol, or replace the parts that are given."""
    given = {
        "include_if": include_if,
        "exclude_if": exclude_if,
        "words_for": words_for and parse_list(words_for),
        "words_against": words_against and parse_list(words_against),
        "abstract_votes": votes if abstract_votes is None else abstract_votes,
        "full_text_votes": votes if full_text_votes is None else full_text_votes,
        "pilot": None if pilot is None else draw_pilot(seen_in(project), pilot),
        "twice": twice,
    }
    if events := amend(**{name: value for name, value in given.items() if value is not None}):
        project.apply(*events)
    seen = seen_in(project)
    if as_json:
        fields = seen.protocol._asdict() | {"pilot": seen.corpus.ids(seen.stages["abstract"].pilot)}
        fields["update"] = bool(fields.pop("previous"))
        print_json(fields)
        return
    for heading, lines in seen.protocol.sections():
        print(heading, *(f"  {one_line(line)}" for line in lines), sep="\n")


@app.command()
def reasons(
    project: Opened,
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[REASON]...", help="Up to nine new ones.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the numbered reasons for exclusion, or replace them."""
    if texts:
        project.apply(*amend(reasons=texts))
    listed = seen_in(project).protocol.reasons
    if as_json:
        print_json(listed)
    else:
        print_table(("key", "reason"), enumerate(listed, 1))


@app.command()
def search(
    project: Opened,
    sources: Annotated[
        list[int] | None, typer.Argument(metavar="[SOURCE]...", help="Numbers in `thematic sources`.")
    ] = None,
    database: Annotated[
        str | None, typer.Option(help="Such as 'Embase (Ovid)' or 'Citation searching'.")
    ] = None,
    date: Annotated[str | None, typer.Option(help="When it was searched, as 2024-03-05.")] = None,
    strategy: Annotated[str | None, typer.Option(help="The search, as it was run.")] = None,
    strategy_file: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A text file that holds it.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="database, register, or other for other methods.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the searches, or describe one. The sources that are named together are one search."""
    if strategy_file:
        try:
            strategy = strategy_file.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise ThematicError(f"{strategy_file} is not UTF-8 text.") from None
    if sources:
        project.apply(searches.describe(seen_in(project), sources, database, kind, date, strategy))
    elif database or date or strategy or kind:
        raise ThematicError("Say which sources, by their numbers in `thematic sources`.")
    if as_json:
        print_json([each.as_json() for each in searches.searches(seen_in(project))])
    else:
        print_table(*tables.searches(seen_in(project)))


@app.command()
def known(
    project: Opened,
    file: Annotated[Path, typer.Argument(help="An export, or a DOI, PMID or title on each line.")],
    as_json: JsonOption = False,
) -> None:
    """Check that the searches found the papers that you know of. Exits 3 if one is missing."""
    from engine.review.finding import known_papers

    papers = known_papers(seen_in(project), file)
    if as_json:
        print_json([{**paper._asdict(), "found": bool(paper.id)} for paper in papers])
    else:
        rows = ((paper.id or "missing", ", ".join(paper.searches), paper.paper) for paper in papers)
        print_table(("record", "found by", "paper"), rows)
    found = sum(bool(paper.id) for paper in papers)
    say(f"Found {found:,} of {counted(len(papers), 'paper')}.")
    if found < len(papers):
        raise typer.Exit(3)


@app.command()
def update(
    project: Opened,
    cancel: Annotated[bool, typer.Option("--cancel", help="Count all sources as one review again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Begin an update: the sources so far become the previous version, and later ones the new searches."""
    keys = [] if cancel else [source.key for source in project.snapshot.corpus.sources]
    project.apply(*amend(previous=keys))
    begun = f"The previous version has {counted(len(keys), 'source')}. Import the new searches now."
    report("All sources count as one review." if cancel else begun, as_json, sources=len(keys))
