"""The explorer's titles, notes and status line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from engine.levels.model import THEMES
from engine.themes.model import Summary, Theme
from thematic_tui.colours import styled
from thematic_tui.explorer.level_rows import LevelRow
from thematic_tui.explorer.shelf import FOUND, Shelf
from thematic_tui.explorer.theme_rows import Node, ThemeRows
from thematic_tui.keys import key_for, with_keys
from thematic_tui.text import plain

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog

TERM_NOTES = {
    "Terms": "{explorer.raw_terms} raw · {explorer.labels} labels · {explorer.differences} differences",
    "Raw terms": "{explorer.raw_terms} folds them",
    "labels": "{table.choose}: passages · {explorer.labels} terms",
    "Differences": "{explorer.differences} terms",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def heading(project: Project, catalog: Catalog) -> Text:
    records = len(catalog.records) if catalog.id else len(project.records)
    themes = sum(level.clusters for level in catalog.levels() if level.name == THEMES)
    name = f"{project.folder.name} › {catalog.name}" if catalog.id else catalog.name
    states = ["partial ({explorer.builds} resumes)"] * catalog.partial + [
        "read-only"
    ] * project.folder.read_only
    states += ["{screen.back} goes back"] * bool(catalog.id)
    room = 26 if states else 44  # so that a narrow screen cuts the counts first
    return Text.assemble(
        styled(f" {name if len(name) <= room else name[:room] + '…'}", "heading"),
        *(styled(f" · {with_keys(state)}", "warning") for state in states),
        f" · {counted(records, 'record')} · {counted(themes, 'theme')}",
    )


def level_title(shelf: Shelf, level: LevelRow) -> str:
    if level.name == FOUND:
        return f"2 {shelf.found_title}"
    return "2 Themes" if level.name == THEMES else f"2 Themes · {level.title}"


def theme_note(rows: ThemeRows, node: Node | None) -> str:
    if node is None:
        return ""
    if node.row.kind == "grown" and node.parent is None:
        return with_keys(
            "Steer: {explorer.widen} wider · {explorer.narrow} narrower · "
            "{explorer.pin} {explorer.ban} pin, ban · {explorer.lock_in} {explorer.lock_out} lock in, out"
        )
    if rows.opens(node):
        return key_for("table.choose") + (" folds" if node.row.id in rows.opened else " shows its themes")
    return with_keys(
        "{table.choose}: documents" + " · {explorer.keep} keeps it" * node.row.id.startswith("#")
    )


def membership(theme: Theme) -> str:
    if theme.cutoff is None:
        return with_keys("{table.choose} reads")
    near = len(theme.members) - theme.core
    return f"{theme.core:,} core · {near:,} near · cutoff {theme.cutoff:.1f}"


def describe(row: Summary, theme: Theme) -> Text:
    facts = [counted(row.size, "record")]
    facts += [counted(len(row.children), "theme")] if row.children else []
    facts += [f"{len(banned)} banned"] if (banned := theme.recipe.get("ban")) else []
    return Text.assemble(
        styled(f"{row.id} " * row.id[-1:].isdigit() * (not row.id.startswith("#")), "quiet"),
        plain(row.name),
        styled("".join(f" · {fact}" for fact in facts), "quiet"),
        styled(f" ✎ {row.note}" if row.note else "", "accent"),
    )


def near_matches_note(count: int) -> list[str]:
    shown = f"{key_for('explorer.duplicates')} shows them side by side, to join or keep apart."
    return [f"{counted(count, 'pair')} of records may be duplicates. {shown}"] if count else []
