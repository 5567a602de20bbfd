"""The includes found, against the abstracts read."""

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from engine.figures.brief import Brief, NothingToDrawError
from engine.figures.drawing.lettering import SMALL_LINE
from engine.figures.drawing.palette import DISTINCT, FAINT, QUIET
from engine.figures.drawing.sheet import MARGIN, Legend, LegendEntry, Sheet, note_of
from engine.review.decisions import Code
from engine.review.progress import reading, stopping
from engine.review.stopping import pace

_LEFT, _RIGHT, _AXIS, _ASPECT = 40.0, 16.0, 30.0, 0.7


def draw(brief: Brief, width: float) -> Sheet:
    seen, total = brief.seen, len(brief.records)
    numbers, codes, _ = reading(seen)
    found = np.cumsum(codes[np.isin(numbers, brief.records)] == Code.INCLUDE)
    reader = "the team" if seen.team else seen.reviewer
    if not len(found):
        raise NothingToDrawError(
            f"There is no recall curve, since {reader} has read none of these abstracts."
        )
    entries = [
        LegendEntry(f"As read by {reader}", {"color": DISTINCT[0], "linewidth": 1.4}),
        LegendEntry(
            "The same includes in random order", {"color": QUIET, "linewidth": 0.8, "linestyle": "--"}
        ),
    ]
    test = stopping(seen).statement() if brief.numbers is None else ""
    legend, note = Legend("", entries, width - 2 * MARGIN), note_of(brief, width, pace(found), test)
    room = width - _LEFT - _RIGHT
    foot = 2 * MARGIN + room * _ASPECT + _AXIS
    caption = "The includes found as the abstracts were read."
    sheet = Sheet(width, foot + legend.height + len(note) * SMALL_LINE + 2 * MARGIN, caption)
    axes = sheet.axes_at(_LEFT, 2 * MARGIN, room, room * _ASPECT)
    rises = [0, *(np.flatnonzero(np.diff(found, prepend=0)) + 1).tolist(), len(found)]
    axes.plot(rises, np.append(0, found)[rises], drawstyle="steps-post", clip_on=False, **entries[0].look)
    axes.plot([len(found)], found[-1:], "o", color=DISTINCT[0], markersize=3.5, clip_on=False)
    axes.plot([0, total], [0, found[-1]], **entries[1].look)
    axes.set(xlim=(0, total), ylim=(0, max(found[-1], 1) * 1.05), axisbelow=True)
    axes.set(xlabel="Abstracts read", ylabel="Includes found")
    axes.grid(axis="y", color=FAINT, linewidth=0.4)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    legend.put(sheet, MARGIN, foot)
    sheet.write_note(note)
    return sheet
