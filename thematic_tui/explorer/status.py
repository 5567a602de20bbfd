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
from thematic_tui.text import plain

if TYPE_CHECKING:
    from engine.project import Project
    from engine.services.catalog import Catalog

TERM_NOTES = {
    "Terms": "t raw · l labels · d differences",
    "Raw terms": "t folds them",
    "labels": "Enter: passages · l terms",
    "Differences": "d terms",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def heading(project: Project, catalog: Catalog) -> Text:
    records = len(catalog.records) if catalog.id else len(project.records)
    themes = sum(level.clusters for level in catalog.levels() if level.name == THEMES)
    name = f"{project.folder.name} › {catalog.name}" if catalog.id else catalog.name
    states = ["partial (B resumes)"] * catalog.partial + ["read-only"] * project.folder.read_only
    states += ["Esc goes back"] * bool(catalog.id)
    return Text.assemble(
        styled(f" {name if len(name) < 45 else name[:44] + '…'}", "heading"),
        f" · {counted(records, 'record')} · {counted(themes, 'theme')}",
        *(styled(f" · {state}", "warning") for state in states),
    )


def level_title(shelf: Shelf, level: LevelRow) -> str:
    if level.name == FOUND:
        return f"2 {shelf.found_title}"
    return "2 Themes" if level.name == THEMES else f"2 Themes · {level.title}"


def theme_note(rows: ThemeRows, node: Node | None) -> str:
    if node is None:
        return ""
    if node.row.kind == "grown" and node.parent is None:
        return "Steer: + wider · - narrower · p b pin, ban · L X lock in, out"
    if rows.opens(node):
        return "Enter folds" if node.row.id in rows.opened else "Enter shows its themes"
    return "Enter: documents" + " · K keeps it" * node.row.id.startswith("#")


def membership(theme: Theme) -> str:
    if theme.cutoff is None:
        return "Enter reads"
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
