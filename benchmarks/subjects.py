"""Are random members of modern-10k's themes about their subjects? Model-labelled, by these criteria.

    python -m benchmarks.subjects PROJECT SEED     # prints a sample to judge

Members are drawn from core and near members alike. Each is read by its title, the first sentence of its
abstract, and the next two that have one of the theme's leading terms.

A record is *about* a subject if a reader who looks for papers on that subject would want it in the list: the
subject, a synonym or a kind of it is what the paper studies, or is its population, material, setting, main
method or a main outcome. It is not if the subject is only background, a comparison, one item of a list or a
routine tool, or if the word has another sense there than in most of the eight. Doubt counts against.

A *theme* is right if six of eight members are about the first subject of its name. A name that is no subject
by itself ("Deep", "Resistant") is wrong, whatever the members are.

A *group* is right if its name fits over half of the themes that it lists: each is a case or a usual topic of
something that the name says. The two groups with fixed names are judged like the others.

A *member without its name* lacks some word of the subject, by its first five letters, as in `score_names`. It
is right if it is about the subject.
"""

import csv
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, Row, at_least
from benchmarks.score_names import stems
from engine.catalog.catalog import Catalog
from engine.project import Project
from engine.records import Record
from engine.themes.model import Theme

VERDICTS, SEED = Path(__file__).with_name("subjects_judged.csv"), 2027
_THEMES, _MEMBERS, _NAMELESS = 60, 8, 40
_TARGETS = {"theme": 0.9, "group": 0.9, "nameless": 0.75}
_LEADING, _SENTENCES = 2, 2  # terms of a table, and sentences that have them


class Case(NamedTuple):
    kind: str
    name: str
    ids: str  # of the records that were drawn, or of a group's themes
    reading: list[str]


def run(bench: Bench) -> Iterator[Row]:
    catalog = Project.open(bench.project("modern-10k")).snapshot.catalog
    with VERDICTS.open(encoding="utf-8") as file:
        verdicts = list(csv.DictReader(file))
    for kind, target in _TARGETS.items():
        right = [row["right"] == "1" for row in verdicts if row["kind"] == kind]
        work = f"modern-10k, {kind}: right, of {len(right)} stored verdicts"
        yield Row(work, sum(right) / len(right), unit="", target=at_least(target))
    judged, cases = {(row["kind"], row["name"], row["ids"]) for row in verdicts}, list(drawn(catalog, SEED))
    known = sum(case[:3] in judged for case in cases) / len(cases)
    yield Row("Share of this build's sample that those verdicts cover", known, unit="")
    share = len(_nameless(catalog)) / sum(row.size for row in catalog.summaries())
    yield Row("Share of members that lack their name's words", share, unit="")


def drawn(catalog: Catalog, seed: int) -> Iterator[Case]:
    chance, corpus = random.Random(seed), catalog.corpus

    def case(kind: str, theme: Theme, ids: list[str]) -> Case:
        records = (corpus.get(corpus.number_of(each)) for each in ids)
        return Case(kind, theme.name, " ".join(ids), [_reading(record, theme) for record in records])

    for row in chance.sample(catalog.summaries(), _THEMES):
        theme = catalog.theme(row.id)
        yield case("theme", theme, chance.sample(sorted(corpus.ids(theme.members)), min(_MEMBERS, row.size)))
    for row in catalog.summaries("overview"):
        names = "; ".join(child.name for child in catalog.children(row.id))
        yield Case("group", row.name, " ".join(row.children), [names])
    for theme_id, record_id in chance.sample(_nameless(catalog), _NAMELESS):
        yield case("nameless", catalog.theme(theme_id), [record_id])


def _nameless(catalog: Catalog) -> list[tuple[str, str]]:
    """Pairs of a theme and a member."""
    said = {
        number: (record.id, stems(f"{record.title} {record.abstract}"))
        for numbers, records in catalog.corpus.batches(catalog.records)
        for number, record in zip(numbers.tolist(), records, strict=True)
    }
    pairs = []
    for row in catalog.summaries():
        subject, members = stems(row.name.split(",")[0]), catalog.theme(row.id).members.tolist()
        pairs += sorted((row.id, said[each][0]) for each in members if not subject <= said[each][1])
    return pairs


def _reading(record: Record, theme: Theme) -> str:
    first, *later = re.split(r"(?<=[.?])\s+", record.abstract)
    leading = [stems(term.text) for term in theme.terms[:_LEADING]]
    telling = [each for each in later if any(term <= stems(each) for term in leading)]
    return " | ".join([record.title, first, *telling[:_SENTENCES]])


if __name__ == "__main__":
    for number, each in enumerate(drawn(Project.open(sys.argv[1]).snapshot.catalog, int(sys.argv[2]))):
        print(f"## {number} {each.kind}: {each.name}", *each.reading, sep="\n")
