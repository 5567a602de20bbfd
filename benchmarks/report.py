"""Rows as Markdown, ready for docs/performance.md."""

import platform
import re
from pathlib import Path

from benchmarks.harness import YES_OR_NO, Grid, Row, Target
from engine.jobs import usable_cores

_HEADER = "| Work | Thematic | Beside | Ratio | Target |\n|---|---|---|---|---|"


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return (
        f"{models[0] if models else platform.machine()}, {usable_cores()} cores, {platform.system()}, "
        f"Python {platform.python_version()}."
    )


def replace(page: Path, name: str, lines: list[str]) -> None:
    """Put the lines in place of the paragraph that follows `<!-- name -->`."""
    place = re.compile(rf"(<!-- {re.escape(name)} -->\n\n)(?:.+\n)+")
    text = page.read_text(encoding="utf-8")
    page.write_text(place.sub(lambda found: found[1] + "\n".join(lines) + "\n", text), encoding="utf-8")


def table(rows: list[Row | Grid]) -> list[str]:
    """The lines of a whole table, without the columns that no row fills."""
    lines = "\n".join(markdown(row, first=row is rows[0]) for row in rows).splitlines()
    columns = zip(*(line.split("|")[1:-1] for line in lines), strict=True)
    filled = [column for column in columns if "".join(column[2:]).strip()]
    return [f"|{'|'.join(cells)}|" for cells in zip(*filled, strict=True)]


def markdown(row: Row | Grid, first: bool) -> str:
    if isinstance(row, Grid):
        return _grid(row)
    return f"{_HEADER}\n{_line(row)}" if first else _line(row)


def _line(row: Row) -> str:
    beside = ": ".join(filter(None, (row.beside, "" if row.peer is None else amount(row.peer, row.unit))))
    wording = row.target.ratio if row.target else ""
    ratio = "" if row.ratio is None else f"{_number(row.ratio)}× {wording}".strip()
    target = _target(row.target, row.unit) + ("" if row.met else ", **missed**") if row.target else ""
    return f"| {row.work} | {amount(row.ours, row.unit)} | {beside} | {ratio} | {target} |"


def _grid(table: Grid) -> str:
    rows = ([name, *(amount(time, "s") for time in times)] for name, times in table.rows.items())
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in (table.header, ["---"] * len(table.header), *rows)
    )


def amount(value: float, unit: str) -> str:
    if unit == YES_OR_NO:
        return "yes" if value else "no"
    if unit == "s" and 0 < value < 1:
        value, unit = value * 1e3, "ms"
    return f"{_number(value)} {unit}".strip()


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _target(target: Target, unit: str) -> str:
    if unit == YES_OR_NO:
        return "yes"
    bound = f"{_number(target.bound)}×" if target.ratio else amount(target.bound, unit)
    return f"{'≥' if target.is_floor else '≤'} {bound}"
