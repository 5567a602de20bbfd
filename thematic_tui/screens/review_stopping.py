"""When to stop: the recall curve, and the random sample that bounds what was missed."""

import numpy as np
from rich.text import Text
from textual.app import ComposeResult

from engine.arrays import Array
from engine.errors import ThematicError
from engine.project import Project
from engine.review.decisions import STAGES
from engine.review.stopping import CONFIDENCE, TARGET_RECALL, pace
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.base import BaseScreen
from thematic_tui.widgets.canvas import Line, Pane, segments
from thematic_tui.widgets.text_view import TextView

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_NO_SAMPLE = (
    "A flat curve suggests that few includes are left, but proves nothing. Nor does a theme's cutoff. "
    "A random sample of the unread records gives a bound. {stopping.sample} draws one."
)


class Curve(Pane, can_focus=False):
    def __init__(self, title: str, found: Array) -> None:
        super().__init__(title)
        self._found = found

    def body(self, width: int, height: int) -> list[Line]:
        found, console = self._found, self.app.console
        if not len(found) or height < 2:
            return [segments(" Nothing has been read at this stage.", width, console)]
        top, rows = max(int(found[-1]), 1), height - 1
        margin = len(f"{top:,}") + 1
        columns = max(width - margin - 3, 1)
        heights = found[(np.arange(1, columns + 1) * len(found) - 1) // columns] * rows * 8 // top
        lines = []
        for row in reversed(range(rows)):
            label = f"{top:,}" if row == rows - 1 else "" if row else "0"
            cells = "".join(_EIGHTHS[eighths] for eighths in (heights - 8 * row).clip(0, 8).tolist())
            lines.append(Text.assemble(styled(f"{label:>{margin}} │", "quiet"), styled(cells, "good")))
        lines.append(styled(" " * margin + " └" + f" {len(found):,} read".rjust(columns, "─"), "quiet"))
        return [segments(line, width, console) for line in lines]


class StoppingScreen(BaseScreen[Theme]):
    """Dismissed with the sample, if that is to be screened."""

    BINDINGS = bindings("stopping")
    DEFAULT_CSS = "StoppingScreen > TextView { height: 11; }"
    HELP = f"""\
# The recall curve
Includes found, against records read, in the order in which you read them. Bulk exclusions are not on it.

# The random sample
It is drawn once from all that you have not read, bulk exclusions too, and never changes. When all of it is \
screened, the includes in it give an upper bound, at {CONFIDENCE:.0%} confidence, on those left outside it."""

    def __init__(self, project: Project, stage: str) -> None:
        super().__init__()
        self._tracking, self._stage = project.reviewing.tracking, stage
        self._found = self._tracking.curve(stage)
        self.view = TextView("When to stop")
        self.view.note = with_keys("{screen.back} goes back")

    def body(self) -> ComposeResult:
        yield Curve(f"Includes found: {STAGES[self._stage].lower()}, all records", self._found)
        yield self.view

    def on_mount(self) -> None:
        counts = self._tracking.counts(self._stage)
        listed = ", ".join(
            f"{counts[name]:,} {name}" for name in counts if counts[name] and name != "records"
        )
        sample = self._tracking.sample()
        bound = sample.statement() if sample else with_keys(_NO_SAMPLE)
        self.view.show(Text(f"{counts['records']:,} records: {listed}.\n{pace(self._found)}\n\n{bound}"))

    def action_sample(self) -> None:
        sample = self._tracking.sample()
        if sample and not sample.complete:
            self.dismiss(self._tracking.sample_theme())
        else:
            self.action_draw()

    def action_draw(self) -> None:
        def draw(text: str) -> None:
            if not (digits := text.replace(",", "")).isdecimal():
                raise ThematicError(f"'{text}' is not a number of records.")
            self._tracking.draw_sample(int(digits))
            self.dismiss(self._tracking.sample_theme())

        size = self._tracking.suggested_size()
        hint = (
            f"If a sample of {size:,} holds no include, recall is at least {TARGET_RECALL:.0%}. "
            "A smaller one gives a looser bound. Once drawn, it cannot be changed."
        )
        self.ask("How many records?", draw, value=str(size), hint=hint)
