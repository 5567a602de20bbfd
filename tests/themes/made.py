"""Small seeded collections with known subjects."""

import numpy as np

from engine.index.builder import build_index
from engine.jobs import Job
from engine.levels.analysing import analyse
from engine.records import Record
from engine.settings import DEFAULT


def planted(subjects, each, seed=0, share=0.35):
    """Record i is about subject i % subjects. Subject s has the words s{s}w0 to s{s}w19."""
    chance = np.random.default_rng(seed)
    common = 1 / np.arange(5, 1505)
    own = 1 / np.arange(2, 22)

    def words(subject, count, share):
        general = chance.choice(len(common), count, p=common / common.sum())
        particular = chance.choice(len(own), count, p=own / own.sum())
        picks = zip(general, particular, chance.random(count) < share, strict=True)
        return " ".join(f"s{subject}w{b}" if is_own else f"word{a}" for a, b, is_own in picks)

    return [
        Record(id=f"r{i}", title=words(i % subjects, 6, 0.6), abstract=words(i % subjects, 60, share) + ".")
        for i in range(subjects * each)
    ]


def index_of(records, paper=True):
    return build_index([(np.arange(len(records)), records)], paper=paper)


def analysis_of(records, settings=DEFAULT, threads=1):
    def read(numbers):
        return [(numbers, [records[number] for number in numbers])]

    return analyse(index_of(records, settings.is_paper), settings, read, Job(), threads)


def entries(analysis, level="1"):
    (listed,) = [each.entries for each in analysis.levels if each.name == level]
    return [analysis.themes[entry] for entry in listed]


def contents(analysis, records):
    """All that a person sees of an analysis, with ids in place of record numbers."""
    return [
        [(t.name, t.terms, t.core, [records[n].id for n in t.members]) for t in entries(analysis, level.name)]
        for level in analysis.levels
    ]


def best_f1(themes, truth):
    return max(2 * len(np.intersect1d(t.members, truth)) / (len(t.members) + len(truth)) for t in themes)


def written_about(subjects, seed=0):
    """Abstracts as people write them: each dwells on one subject, with a few of many related words.

    `subjects` maps a phrase to how many records have it. A record's id is its phrase and a number. Subjects
    that end in the same word share their related words.
    """
    chance = np.random.default_rng(seed)
    common = 1 / np.arange(5, 1505)
    fields = list(dict.fromkeys(phrase.split()[-1] for phrase in subjects))

    def general(count):
        return [f"word{each}x" for each in chance.choice(len(common), count, p=common / common.sum())]

    records = []
    for phrase, count in subjects.items():
        field = fields.index(phrase.split()[-1])
        for number in range(count):
            related = [f"near{field}to{each}x" for each in chance.choice(25, chance.integers(1, 9))]
            words = chance.permutation([*general(45), *related, *[phrase] * 3])
            title = f"On {phrase} in {' or '.join(general(2))}"
            records.append(Record(id=f"{phrase} {number}", title=title, abstract=", ".join(words) + "."))
    return records


def presence(index):
    """Documents × terms."""
    table = np.zeros((len(index), len(index.keys)), bool)
    table[np.repeat(np.arange(len(index)), np.diff(index.doc_starts)), index.doc_terms] = True
    return table
