"""`grow` and `steer`."""

import sys
from typing import Annotated, Any

import numpy as np
import typer

from engine.arrays import Array, Numbers
from engine.catalog import growing
from engine.catalog.ranking import ranking
from engine.corpus.corpus import Corpus
from engine.errors import ThematicError
from engine.settings import MOST_SEEDS
from engine.themes.growing.recipe import Changes, Recipe
from engine.themes.model import Theme
from thematic_tui.cli import printing
from thematic_tui.cli.common import open_project, print_json, progress_job, say
from thematic_tui.cli.options import JsonOption, ProjectOption
from thematic_tui.cli.settings import PresetOption, SetOption, chosen_settings
from thematic_tui.text import one_line

app = typer.Typer()

_HOLDERS_SHOWN = 6
NoSaveOption = Annotated[bool, typer.Option("--no-save", help="Do not keep it in My themes.")]


def _repeated(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} Repeats.")


@app.command()
def grow(
    project: ProjectOption = None,
    documents: Annotated[
        list[str] | None, _repeated("--doc", "ID", "A seed record: its id, PMID or DOI.")
    ] = None,
    text: Annotated[str, typer.Option(help="Seed text; - reads standard input.", show_default=False)] = "",
    terms: Annotated[
        list[str] | None, _repeated("--terms", "TERM", "A seed word, phrase or heading.")
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="QUERY", help="Seed from a search's best records.")
    ] = None,
    soft: Annotated[bool, typer.Option("--soft", help="Use the soft EM, and give probabilities.")] = False,
    rank: Annotated[
        int, typer.Option(min=0, metavar="N", help="Also list the N best records, seeds aside.")
    ] = 0,
    choice: Annotated[int, typer.Option(min=0, metavar="N", help="Take alternative N, not the best.")] = 0,
    within: Annotated[
        str | None, typer.Option("--in", metavar="ID", help="Grow in an analysed selection.")
    ] = None,
    preset: PresetOption = "default",
    changes: SetOption = None,
    no_save: NoSaveOption = False,
    as_json: JsonOption = False,
) -> None:
    """Grow a new theme from records, text or terms."""
    opened, settings, ids = open_project(project), chosen_settings(preset, changes), list(documents or ())
    catalog = opened.snapshot.catalog
    if match is not None:
        found, _, notes = opened.snapshot.ranked(match=match, top=MOST_SEEDS)
        for note in notes:
            say(note)
        if not len(found):
            raise ThematicError(f"No record matches '{match}'.")
        ids += catalog.corpus.ids(found)
    if not (ids or text or terms):
        raise ThematicError("Give a seed: --doc, --text, --terms or --match.")
    if not no_save:
        opened.folder.require_writable()
    seeds = np.array([catalog.corpus.number_of(name) for name in ids], np.int32)
    holders = {row.id: row.name for number in seeds[:20].tolist() for row, _ in catalog.themes_of(number)}
    if shown := [f"{key} {name}" for key, name in holders.items()]:
        say("The seed is already in: " + "; ".join([*shown[:_HOLDERS_SHOWN], "…"][: len(shown)]) + ".")

    recipe = Recipe(tuple(ids), sys.stdin.read() if text == "-" else text, tuple(terms or ()), soft, settings)
    with progress_job() as job:
        growth = growing.grow(catalog, recipe, job, catalog.selection(within).records if within else None)
    if choice >= len(growth.themes):
        raise ThematicError(f"There is no alternative {choice}. This seed has {len(growth.themes) - 1}.")
    others = list(growth.themes)
    theme = others.pop(choice)
    best = _best(catalog.corpus, theme, seeds, rank)
    theme = theme if no_save or not growth.formed else opened.save(theme)
    for note in filter(None, (*growth.notes, growth.reason)):
        say(note)
    if as_json:
        alternatives = [printing.theme_json(opened.snapshot.catalog, other) for other in others]
        more = {"formed": growth.formed, "reason": growth.reason, "already_in": list(holders)}
        listed = {"ranking": catalog.corpus.ids(best[0]), "alternatives": alternatives}
        print_json(printing.theme_json(opened.snapshot.catalog, theme) | more | listed)
        return
    if len(theme.members):
        printing.print_theme(opened.snapshot.catalog, theme)
    if rank:
        print("\nThe best records in the collection:")
        printing.print_documents(catalog.corpus, *best, theme)
    elif not growth.formed and theme.recipe["subject"]:
        say("--rank N lists the N nearest records, on its subject or not.")
    if others and not choice:
        print("\nOther subjects of the seed (--choice N takes one):")
        for number, other in enumerate(others, 1):
            print(f"{number}  {one_line(other.name)}: {len(other.members):,} records")


@app.command()
def steer(
    theme_id: Annotated[
        str, typer.Argument(metavar="ID", help="A theme. One of the build's is copied first.")
    ],
    project: ProjectOption = None,
    widen: Annotated[bool, typer.Option("--widen", help="Take in more records.")] = False,
    narrow: Annotated[bool, typer.Option("--narrow", help="Keep fewer records.")] = False,
    pin: Annotated[list[str] | None, _repeated("--pin", "TERM", "A term that it must have.")] = None,
    ban: Annotated[list[str] | None, _repeated("--ban", "TERM", "A term that it must not have.")] = None,
    lock_in: Annotated[list[str] | None, _repeated("--lock-in", "ID", "A record that it must hold.")] = None,
    lock_out: Annotated[list[str] | None, _repeated("--lock-out", "ID", "A record that it must not.")] = None,
    release: Annotated[
        list[str] | None, _repeated("--release", "TERM|ID", "Undo a pin, ban or lock.")
    ] = None,
    no_save: NoSaveOption = False,
    as_json: JsonOption = False,
) -> None:
    """Grow a theme again with a change, and say what came and went. `thematic undo` takes it back."""
    steps = [pin or (), ban or (), lock_in or (), lock_out or (), release or ()]
    if widen and narrow:
        raise ThematicError("Give --widen or --narrow, not both.")
    if not (widen or narrow or any(steps)):
        raise ThematicError(
            "Give a change: --widen, --narrow, --pin, --ban, --lock-in, --lock-out or --release."
        )
    opened = open_project(project)
    catalog = opened.snapshot.catalog
    before = catalog.theme(theme_id)
    with progress_job() as job:
        growth = growing.steer(catalog, before, job, widen - narrow, *steps)
    if not growth.formed:
        raise ThematicError(f"{growth.reason} {before.id} stays as it was.")
    after = growth.themes[0] if no_save else opened.save(growth.themes[0])
    came, went, terms_came, terms_went = Changes.between(before, after)
    if as_json:
        documents = {"documents_came": catalog.corpus.ids(came), "documents_went": catalog.corpus.ids(went)}
        print_json(
            printing.theme_json(opened.snapshot.catalog, after)
            | documents
            | {"terms_came": terms_came, "terms_went": terms_went}
        )
        return
    printing.print_theme(opened.snapshot.catalog, after)
    print(f"\nRecords that came: {len(came):,}. Records that went: {len(went):,}.")
    texts = {term.term: term.text for term in (*before.terms, *after.terms)}
    for verb, terms in ("came", terms_came), ("went", terms_went):
        print(one_line(f"Terms that {verb}: {', '.join(map(texts.__getitem__, terms)) or 'none'}"))


def _best(corpus: Corpus, theme: Theme, seeds: Numbers, count: int) -> tuple[Numbers, Array]:
    if not count:
        return np.zeros(0, np.int32), np.zeros(0)
    numbers, scores = ranking(corpus, theme)
    kept = np.flatnonzero(~np.isin(numbers, seeds))[:count]
    return numbers[kept], scores[kept]
