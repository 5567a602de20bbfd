"""When to stop: the recall curve, the stopping test, and the random sample that bounds what was missed."""

import numpy as np
from rich.text import Text
from textual.app import ComposeResult

from engine.arrays import Array
from engine.errors import ThematicError
from engine.project import Project
from engine.review import progress
from engine.review.decisions import ABSTRACT, STAGES
from engine.review.sitting import sample_theme
from engine.review.stopping import CONFIDENCE, TARGET_RECALL, pace
from engine.themes.model import Theme
from thematic_tui.colours import styled
from thematic_tui.keys import bindings, with_keys
from thematic_tui.screens.review.saving import SavingScreen
from thematic_tui.widgets.canvas import Line, Pane, segments
from thematic_tui.widgets.text_view import TextView

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_NO_SAMPLE = (
    "For a bound that assumes nothing of the order, {stopping.sample} draws a random sample of the unread."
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


class StoppingScreen(SavingScreen[Theme]):
    """Dismissed with the sample, if that is to be screened."""

    BINDINGS = bindings("stopping")
    DEFAULT_CSS = "StoppingScreen > TextView { height: 11; }"
    HELP = f"""\
# The recall curve
Includes found, against records read, in the order in which you read them. Bulk exclusions are not on it.

# The stopping test
Callaghan and Müller-Hansen's test asks whether your latest records held too few includes for recall to be \
under {TARGET_RECALL:.0%}. It counts maybes as includes, and bulk exclusions as unread. Only records that \
you screened in turn from all records count as the latest, since those of one theme say nothing of the rest.

# The random sample
It is drawn once from all that you have not read, bulk exclusions too, and never changes. When all of it is \
screened, the includes in it give an upper bound, at {CONFIDENCE:.0%} confidence, on those left outside it."""

    def __init__(self, project: Project, stage: str) -> None:
        super().__init__()
        self._project, self._seen, self._stage = project, project.snapshot.seen, stage
        self._found = progress.curve(self._seen, stage)
        self._sample = progress.samples(self._seen).get(self._seen.reviewer)
        self.view = TextView("When to stop")
        self.view.note = with_keys("{screen.back} goes back")

    def body(self) -> ComposeResult:
        yield Curve(f"Includes found: {STAGES[self._stage].lower()}, all records", self._found)
        yield self.view

    def on_mount(self) -> None:
        counts = self._seen.counts(self._stage)
        listed = ", ".join(
            f"{counts[name]:,} {name.replace('_', ' ')}"
            for name in counts
            if counts[name] and name != "records"
        )
        lines = [f"{STAGES[self._stage]}, {counts['records']:,} records: {listed}.", pace(self._found)]
        if self._stage == ABSTRACT:
            bound = self._sample.statement() if self._sample else with_keys(_NO_SAMPLE)
            lines += ["", progress.stopping(self._seen).statement(), "", bound]
        self.view.show(Text("\n".join(lines)))

    def action_sample(self) -> None:
        if self._sample and not self._sample.complete:
            self.dismiss(sample_theme(self._seen))
        else:
            self.action_draw()

    def action_draw(self) -> None:
        def draw(text: str) -> None:
            if not (digits := text.replace(",", "")).isdecimal():
                raise ThematicError(f"'{text}' is not a number of records.")
            drawn = progress.draw_sample(self._seen, int(digits))
            self.save(lambda: self._project.apply(drawn), lambda now: self.dismiss(sample_theme(now.seen)))

        self.require_saved()
        size = progress.suggested_size(self._seen)
        hint = (
            f"If a sample of {size:,} holds no include, recall is at least {TARGET_RECALL:.0%}. "
            "A smaller one gives a looser bound. Once drawn, it cannot be changed."
        )
        self.ask("How many records?", draw, value=str(size), hint=hint)
