"""Figures as files."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from engine.errors import ThematicError
from engine.export.files import new_file
from engine.export.request import Request
from engine.figures.brief import FILE_FORMATS, Brief, figure_kind

_SHOWN_CHARACTERS = 5


def brief_of(request: Request, **more: Any) -> Brief:
    """`more` are other fields of `Brief`."""
    brief = Brief(
        request.themes,
        request.seen,
        request.numbers,
        request.name,
        focus=request.focus,
        job=request.job,
    )
    return replace(brief, **more)


def write_figure(kind: str, brief: Brief, path: str | PathLike[str], *, overwrite: bool = False) -> str:
    """Returns a warning, or "". The file's ending tells the format."""
    kind, format = figure_kind(kind), Path(path).suffix.lower().lstrip(".")
    if format not in FILE_FORMATS:
        raise ThematicError(f"{path}: a figure's name must end in .svg, .pdf or .png.")
    with new_file(path, overwrite=overwrite) as file:
        from engine.figures.drawing import draw

        sheet = draw(kind, brief)
        file.buffer.write(sheet.as_bytes(format))
    if format == "svg" or not (missing := sheet.missing_characters()):
        return ""
    some = missing[:_SHOWN_CHARACTERS]
    return f"Characters such as {some} show as boxes, as no font here has them. An SVG would not."
