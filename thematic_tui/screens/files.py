"""A picker of files, folders and projects."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult

from engine.errors import InputError
from engine.store.folder import SUFFIX, is_project
from thematic_tui.colours import styled
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.widgets.rows import Cell, ListColumn, ListRows
from thematic_tui.widgets.table import Table


class FileRow(NamedTuple):
    path: Path
    name: str
    is_folder: bool
    size: int
    changed: float


class _FileRows(ListRows[FileRow]):
    def identify(self, position: int) -> Path:
        """By path, so that marks last from one folder to the next."""
        return self.values[position].path


_COLUMNS = (
    ListColumn("name", key=lambda entry: entry.name.casefold()),
    ListColumn("size", 9, right=True, key=lambda entry: entry.size),
    ListColumn("changed", 16, right=True, key=lambda entry: entry.changed, needs=60),
)


def shortened(path: Path) -> str:
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises where there is no home)
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


class FilePicker(BaseScreen[list[Path]]):
    BINDINGS = bindings("files")
    HELP = """Enter opens a folder, a project or a file. To import several files together, mark each with \
Space. A file's format is told from its content, so its name does not matter. A whole folder may be imported \
too: each text file in it is one document."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.table = Table(on_choose=self._chosen, markable=True)
        self.table.note = with_keys("{table.choose} opens · {table.mark} marks several")
        self._folder = folder
        self._show(folder)

    def body(self) -> ComposeResult:
        yield self.table

    def action_take(self) -> None:
        if paths := [entry.path for entry in self.table.picked if entry.name != ".."]:
            self.dismiss(paths)

    def action_parent(self) -> None:
        self._show(self._folder.parent)

    def action_path(self) -> None:
        self.ask("Path", lambda typed: self._go(self._folder / os.path.expanduser(typed)))  # noqa: PTH111

    def _chosen(self, entry: FileRow) -> None:
        if self.table.marks and not entry.is_folder:
            self.action_take()
        else:
            self._go(entry.path)

    def _go(self, path: Path) -> None:
        if not path.exists():
            raise InputError(str(path), "there is no such file or folder")
        if path.is_dir() and not is_project(path):
            self._show(path.resolve())
        else:
            self.dismiss([path])

    def _show(self, folder: Path) -> None:
        above = [] if folder == folder.parent else [FileRow(folder.parent, "..", True, 0, 0)]
        entries = above + _listing(folder)
        paths = [entry.path for entry in entries]
        at = paths.index(self._folder) if self._folder in paths[1:] else min(1, len(paths) - 1)
        self._folder = folder
        self.table.title = shortened(folder)
        self.table.show(_FileRows(_COLUMNS, entries, _cells), at=at)


def _listing(folder: Path) -> list[FileRow]:
    entries = []
    for path in folder.iterdir():
        if not path.name.startswith(".") and os.access(path, os.R_OK):
            facts = path.stat()
            entries.append(FileRow(path, path.name, path.is_dir(), facts.st_size, facts.st_mtime))
    return sorted(entries, key=lambda entry: (not entry.is_folder, entry.name.casefold()))


def _cells(entry: FileRow) -> list[Cell]:
    changed = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.changed)) if entry.changed else ""
    if entry.is_folder:
        kind = "project" if entry.name.endswith(SUFFIX) else ""
        return [styled(entry.name + "/", "accent"), kind, styled(changed, "quiet")]
    size = f"{entry.size / 1e6:,.1f} MB" if entry.size >= 1e6 else f"{entry.size / 1e3:,.0f} kB"
    return [entry.name, size, styled(changed, "quiet")]
