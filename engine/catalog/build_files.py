"""The files of one build: a JSON description, and flat arrays that are mapped, not read."""

import io
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array, Numbers, offsets
from engine.errors import NotBuiltError
from engine.levels.model import Analysis, Level
from engine.store.scratch import write_synced
from engine.themes.model import Term, TermColumns, Theme

_DESCRIPTION = "build.json"
_SPACES = str.maketrans("\t\n", "  ")
_ARRAYS = ("records", "starts", "members", "scores", "values", "text")
_ROWS_FOR_KIND = 100
_COLUMNS = ("id", "kind", "name", "core", "cutoff", "children")
_LATER_COLUMNS = {"parent": None, "subject": ()}  # with their values in builds of format 1, which lack them


def write_build(path: Path, analysis: Analysis, facts: dict[str, Any]) -> None:
    """Write the themes in the order that the analysis has them. `facts` must hold their `keys`."""
    from engine.parallel import in_threads

    themes = list(analysis.themes.values())
    tables = [TermColumns.of(theme.terms) for theme in themes]
    texts = list(map(term_lines, tables))
    lengths = [(len(t.members), len(t.terms), len(text)) for t, text in zip(themes, texts, strict=True)]
    starts = np.array([offsets(column) for column in np.array(lengths, np.int64).reshape(-1, 3).T])
    arrays: tuple[list[Array], ...] = (
        [np.asarray(analysis.records, np.int32)],
        [starts],
        [np.zeros(0, np.int32), *(theme.members for theme in themes)],
        [np.zeros(0, np.float32), *(theme.scores for theme in themes)],
        [np.zeros((0, 3)), *(table.figures for table in tables)],
        [np.frombuffer(b"".join(texts), np.uint8)],
    )
    description = {
        **facts,
        "settings": analysis.settings,
        "report": analysis.report,
        "partial": analysis.partial,
        "levels": [(level.name, level.threshold, level.entries) for level in analysis.levels],
        "themes": {
            column: [getattr(theme, column) for theme in themes] for column in (*_COLUMNS, *_LATER_COLUMNS)
        },
    }
    path.mkdir(parents=True)
    files = ((path / f"{name}.npy", array) for name, array in zip(_ARRAYS, arrays, strict=True))
    list(in_threads(lambda file: _write_array(*file), files, len(_ARRAYS)))  # each mostly waits for the disk
    write_synced(path / _DESCRIPTION, json.dumps(description, default=_plain_value).encode())


def _write_array(path: Path, parts: list[Array]) -> None:
    """End to end, with the type of the first. Given a file, NumPy reports a full disk without its errno."""
    kind, shape = parts[0].dtype, (sum(map(len, parts)), *parts[0].shape[1:])
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": kind.str, "fortran_order": False, "shape": shape})
    write_synced(path, header.getvalue(), *(np.ascontiguousarray(part, kind).ravel().data for part in parts))


def term_lines(terms: Sequence[Term]) -> bytes:
    """A line for each term: its notation and, after a tab, how it is written."""
    table = TermColumns.of(terms)
    lines = "\t\n".join([*table.notations, ""])  # enough for nearly all
    if any(table.written) or lines.count("\t") != len(terms) or lines.count("\n") != len(terms):
        pairs = zip(table.notations, table.written, strict=True)
        lines = "".join("\t".join(text.translate(_SPACES) for text in pair) + "\n" for pair in pairs)
    return lines.encode()


def _plain_value(value: np.generic | Array) -> Any:
    """What JSON stores for a NumPy value."""
    return value.tolist()


class StoredBuild:
    """A build, open for reading. All files are mapped at once, so it stays whole when it is pruned."""

    def __init__(self, path: Path) -> None:
        self.version = int(path.name)  # an amended build is written anew, and keeps only its number
        try:
            self.facts: dict[str, Any] = json.loads((path / _DESCRIPTION).read_bytes())
            columns = [self.facts["themes"][column] for column in _COLUMNS]
            arrays = [np.asarray(np.load(path / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS]
        except (FileNotFoundError, ValueError, EOFError, KeyError, TypeError) as error:
            raise NotBuiltError(
                f"{path}: this build is damaged. Records and work are not affected."
            ) from error
        self.ids, self.kinds, self.names, self.cores, self.cutoffs, self.children = columns
        self.records, starts, self.members, self.scores, self.values, self.text = arrays
        self.member_starts, self.term_starts, self.text_starts = starts
        self.parents, self.subjects = (
            self.facts["themes"].get(name) or [value] * len(self.ids)
            for name, value in _LATER_COLUMNS.items()
        )
        self.number: int = self.facts["number"]
        self.keys: list[str] = self.facts["keys"]  # what edits name a theme by, in any copy of the project
        self.levels = [Level(name, dice, tuple(entries)) for name, dice, entries in self.facts["levels"]]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {theme_id: row for row, theme_id in enumerate(self.ids)}

    @cached_property
    def id_of_key(self) -> dict[str, str]:
        return dict(zip(self.keys, self.ids, strict=True))

    def term_table(self, row: int) -> tuple[bytes, Array]:
        """A theme's `term_lines`, and the alpha, weight and (since format 2) share of each."""
        text = self.text[self.text_starts[row] : self.text_starts[row + 1]].tobytes()
        return text, self.values[self.term_starts[row] : self.term_starts[row + 1]]

    def terms(self, row: int) -> Sequence[Term]:
        text, values = self.term_table(row)
        if values.shape[1] == 2:  # format 1
            return tuple(map(Term, text.decode().split("\n"), *values.T.tolist()))
        cells = text.decode().replace("\t", "\n").split("\n")[:-1]
        return TermColumns(cells[::2], np.array(values), cells[1::2])

    def first_terms(self) -> Iterator[str]:
        """That of the first few rows: enough to tell the kind of index that the build was made from."""
        for row in range(min(len(self.ids), _ROWS_FOR_KIND)):
            yield self.term_table(row)[0].partition(b"\n")[0].partition(b"\t")[0].decode()

    def theme(self, row: int, *, copy: bool = True) -> Theme:
        """Without `copy`, its members and scores are read-only."""
        span = slice(self.member_starts[row], self.member_starts[row + 1])
        return Theme(
            self.ids[row],
            self.kinds[row],
            self.names[row],
            self.terms(row),
            np.array(self.members[span], copy=copy),
            np.array(self.scores[span], copy=copy),
            self.cores[row],
            self.cutoffs[row],
            tuple(self.children[row]),
            parent=self.parents[row],
            subject=tuple(self.subjects[row]),
        )

    def holders(self, number: int) -> tuple[Numbers, Array]:
        """The rows of the themes proper that hold a record, and its place in each. They are stored first."""
        places = np.flatnonzero(self.members[: self.member_starts[self.kinds.count("theme")]] == number)
        rows = np.searchsorted(self.member_starts, places, side="right") - 1
        return rows, places - self.member_starts[rows]

    def analysis(self) -> Analysis:
        themes = {theme_id: self.theme(row, copy=False) for row, theme_id in enumerate(self.ids)}
        settings, report, partial = (self.facts[name] for name in ("settings", "report", "partial"))
        return Analysis(
            np.array(self.records), themes, list(self.levels), dict(settings), dict(report), partial
        )
