"""Whether the first theme that a random record grows, or its neighbours, are on that record's own subject.

`python -m benchmarks.on_subject PROJECT DRAW` prints a sample, to be judged by these criteria:

1. The seeds are 40 random records of any kind. Eight random members of each first theme are read beside the
   seed, by title and abstract. Of a smaller theme, or of neighbours, all are read.
2. A seed's subject is what it studies: its disease, organism, substance, process or problem. It is a
   technique only if the paper is about that technique.
3. A member is on it if it studies the same thing, or lies one step broader, so that a reader would file both
   under one specific heading: "guided bone regeneration" for a paper on titanium mesh. Sharing only a study
   design, a tool, a population, a place, a word, or a whole field such as cancer or chemistry is not enough.
   Nor is a heading with hundreds of records, if there is a theme's worth on the seed's part of it.
4. A seed is right if three quarters of those read are on its subject.
5. An answer with no record is right only if none of the seed's five nearest by tf-idf is on its subject.
"""

import csv
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, Row, at_least
from engine.arrays import best_first
from engine.catalog import growing
from engine.catalog.catalog import Catalog
from engine.project import Project
from engine.themes.growing.recipe import Recipe

# Model-labelled, from titles and the first lines of abstracts.
# Each row has the ids that were read, and the wrong ones: off the subject or, where
# nothing was shown, on it.
VERDICTS = Path(__file__).with_name("on_subject_judged.csv")
_SEEDS, _READ, _ON_SUBJECT, _NEAREST = 40, 8, 0.75, 5
_JUDGED_DRAW = 100


class Answer(NamedTuple):
    seed: str
    name: str
    size: int
    read: list[str]


def answers(catalog: Catalog, draw: int) -> Iterator[Answer]:
    corpus = catalog.corpus
    for seed in random.Random(draw).sample(sorted(corpus.ids(corpus.numbers)), _SEEDS):
        theme = growing.grow(catalog, Recipe(documents=(seed,))).themes[0]
        members = sorted(set(corpus.ids(theme.members)) - {seed})
        read = random.Random(seed).sample(members, min(_READ, len(members)))
        yield Answer(seed, theme.name, len(members), read)


def run(bench: Bench) -> Iterator[Row]:
    """The stored verdicts on one draw from modern-10k, and whether they still describe its answers."""
    with VERDICTS.open(encoding="utf-8") as file:
        verdicts = list(csv.DictReader(file))
    drawn = answers(Project.open(bench.project("modern-10k")).snapshot.catalog, _JUDGED_DRAW)
    same = {(row["seed"], row["read"]) for row in verdicts} & {
        (each.seed, " ".join(each.read)) for each in drawn
    }
    right = sum(map(_is_right, verdicts))
    yield Row(
        f"Seeds on their own subject, of {len(verdicts)} stored verdicts", right, unit="", target=at_least(36)
    )
    yield Row("Share of today's answers that those verdicts cover", len(same) / _SEEDS, unit="")


def _is_right(verdict: dict[str, str]) -> bool:
    read, wrong = verdict["read"].split(), verdict["wrong"].split()
    return len(wrong) <= (1 - _ON_SUBJECT) * len(read)


def _print_sample(catalog: Catalog, draw: int) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    corpus = catalog.corpus
    ids = corpus.ids(corpus.numbers)
    texts = {
        id: f"{record.title} | {record.abstract}"
        for id, record in zip(ids, map(corpus.get, corpus.numbers), strict=True)
    }
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts.values())
    for seed, name, size, read in answers(catalog, draw):
        print(f"\n{seed} grew {name} ({size}): {texts[seed]}")
        cosines = (vectors @ vectors[ids.index(seed)].T).toarray().ravel()
        nearest = [ids[place] for place in best_first(cosines, _NEAREST + 1) if ids[place] != seed]
        for each in read or nearest:
            print(f"  {each}{'' if read else ' (not shown)'}: {texts[each]}")


if __name__ == "__main__":
    _print_sample(Project.open(Path(sys.argv[1])).snapshot.catalog, int(sys.argv[2]))
