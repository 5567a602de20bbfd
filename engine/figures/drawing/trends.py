"""Themes over time: their records, and their share of all."""

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from engine.figures.brief import Brief
from engine.figures.calendar import calendar_of
from engine.figures.drawing.lettering import SMALL, SMALL_LINE, width_of
from engine.figures.drawing.palette import DISTINCT, FAINT, SHAPES
from engine.figures.drawing.sheet import MARGIN, Legend, LegendEntry, Sheet, note_of

_LINES, _MOST_LINES = 6, 12  # unless they are named, and if they are
_PANEL, _GAP, _LEFT, _RIGHT, _AXIS = 100.0, 12.0, 44.0, 18.0, 30.0


def draw(brief: Brief, width: float) -> Sheet:
    calendar, chosen = calendar_of(brief.catalog.corpus, brief.records), brief.chosen_themes()
    shown = chosen[: _MOST_LINES if brief.themes else _LINES]
    panels = {"Records": [calendar.counts(theme.members) for _, theme in shown]}
    shares = [100 * calendar.shares(theme.members) for _, theme in shown]
    # Where the records were chosen as these themes' own, a share of them would say nothing.
    is_own = brief.themes and np.isin(brief.records, np.concatenate([t.members for _, t in chosen])).all()
    if not is_own and np.isfinite(shares[0]).sum() > 1:
        panels["Share of records (%)"] = shares
    entries = [LegendEntry(row.name, _look(count)) for count, (row, _) in enumerate(shown)]
    legend = Legend("", entries, width - 2 * MARGIN)
    note = note_of(
        brief,
        width,
        f"The first {len(shown)} of {len(chosen):,} are shown." if len(shown) < len(chosen) else "",
        "A period with few records has no share." if len(panels) > 1 and np.isnan(shares[0]).any() else "",
        calendar.omission,
    )
    panel = max(_PANEL, width / 4) * (1 if len(panels) > 1 else 1.4)
    foot = 2 * MARGIN + len(panels) * (panel + _GAP) - _GAP + _AXIS
    caption = f"Records by {calendar.unit} of publication, and their share of all records of that time."
    sheet = Sheet(width, foot + legend.height + len(note) * SMALL_LINE + 2 * MARGIN, caption)
    room = width - _LEFT - _RIGHT
    ticks = calendar.ticks(int(room // (width_of(calendar.start_name(0), SMALL) + 8)))
    for place, (title, lines) in enumerate(panels.items()):
        axes = sheet.axes_at(_LEFT, 2 * MARGIN + place * (panel + _GAP), room, panel)
        for entry, values in zip(entries, lines, strict=True):
            axes.plot(values, clip_on=False, label=entry.text, **entry.look)
        axes.set(ylabel=title, xlim=(-0.5, len(calendar.starts) - 0.5), ylim=(0, None), axisbelow=True)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=place == 0))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.grid(axis="y", color=FAINT, linewidth=0.4)
        axes.set_xticks(ticks, [calendar.start_name(at) if place == len(panels) - 1 else "" for at in ticks])
    axes.set_xlabel(f"Published, by {calendar.unit}")
    sheet.align_ylabels()
    legend.put(sheet, MARGIN, foot)
    sheet.write_note(note)
    return sheet


def _look(count: int) -> dict[str, object]:
    turn, place = divmod(count, len(SHAPES))
    look = {"color": DISTINCT[place], "marker": SHAPES[place], "linestyle": "--" if turn else "-"}
    return look | {"linewidth": 1.0, "markersize": 3, "markeredgewidth": 0}
