"""The report's figures, as SVG to put in the page."""

import re
from contextlib import suppress
from typing import NamedTuple

from engine.export.figures import brief_of
from engine.export.request import Request
from engine.figures.brief import PAGE_MM, Brief, NothingToDrawError
from engine.figures.drawing import Sheet, draw

# What only a file of its own needs, and the names of groups, which would repeat from figure to figure.
# None of it can lie in anybody's text, where "<" is escaped.
_NOT_FOR_A_PAGE = re.compile(r'\A.*?(?=<svg)|<metadata>.*?</metadata>|(?<=<g) id="[^"]*"', re.DOTALL)
_TAG, _NAMESPACE, _NAME = (
    re.compile("<[^>]*>"),
    re.compile(r' xmlns(:\w+)?="[^"]*"'),
    re.compile(r'( id="|href="#|url\(#)'),
)


class Picture(NamedTuple):
    svg: str  # matplotlib has escaped its text
    caption: str


def pictures(request: Request, *, of_themes: bool, of_review: bool) -> dict[str, Picture]:
    """Those that have anything to show. The review's are of the whole collection, as its methods are."""
    briefs: dict[str, Brief] = {}
    if of_themes:
        briefs |= dict.fromkeys(("map", "trends", "heatmap"), brief_of(request, width=PAGE_MM))
    if of_review:
        briefs |= dict.fromkeys(("prisma", "recall"), brief_of(request, numbers=None, name=""))
    drawn = {}
    for count, (kind, brief) in enumerate(briefs.items()):
        request.job.report("Drawing the figures", count, len(briefs))
        with suppress(NothingToDrawError):
            drawn[kind] = _picture(kind, draw(kind, brief))
    return drawn


def _picture(kind: str, sheet: Sheet) -> Picture:
    def in_page(tag: re.Match[str]) -> str:
        return _NAME.sub(rf"\1{kind}-", _NAMESPACE.sub("", tag[0]))

    svg = _NOT_FOR_A_PAGE.sub("", sheet.as_bytes("svg").decode())
    return Picture(_TAG.sub(in_page, svg), sheet.caption)
