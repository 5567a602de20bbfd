"""What an exported record carries besides its own fields: decisions, tags, a note and its themes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from engine.arrays import Numbers
from engine.catalog.catalog import Catalog
from engine.catalog.naming import MINE
from engine.jobs import Job
from engine.levels.model import THEMES
from engine.records import Record
from engine.review.decisions import STUDY, Remarks
from engine.review.exchange import STAGE_PREFIXES
from engine.review.seen import Seen

Annotation: TypeAlias = dict[str, str | list[str]]
_OF_STAGE = ("decision", "reason", "bulk")
FIELDS = (
    *(prefix + name for prefix in STAGE_PREFIXES.values() for name in _OF_STAGE),
    *("reviewer", "tags", "note", "themes", "study"),
)


def annotated(
    seen: Seen, catalog: Catalog, numbers: Numbers, job: Job
) -> Iterator[tuple[Record, Annotation]]:
    """Each record with those of `FIELDS` that it has."""
    themes, studies, done = _theme_names(catalog, numbers), seen.all_shared(STUDY), 0
    spoken_of = set(seen.spoken_of().tolist())
    for batch, records in seen.corpus.batches(numbers):
        job.report("Exporting", done, len(numbers))
        done += len(batch)
        for number, record in zip(batch.tolist(), records, strict=True):
            said = _fields(seen.summary(number)) if number in spoken_of else {}
            if said and not seen.team:
                said["reviewer"] = seen.reviewer
            if number in themes:
                said["themes"] = themes[number]
            if number in studies:
                said["study"] = studies[number]
            yield record, said


def _fields(remarks: Remarks) -> Annotation:
    said: Annotation = {}
    for stage, verdict in remarks.verdicts.items():
        values = (verdict.decision, verdict.reason, "yes" if verdict.bulk else "")
        said |= {STAGE_PREFIXES[stage] + name: value for name, value in zip(_OF_STAGE, values, strict=True)}
    said |= {"tags": list(remarks.tags), "note": remarks.note}
    return {name: value for name, value in said.items() if value}


def _theme_names(catalog: Catalog, numbers: Numbers) -> dict[int, list[str]]:
    wanted = np.zeros(catalog.corpus.capacity, bool)
    wanted[numbers] = True
    names = defaultdict(list)
    for theme_id in dict.fromkeys(row.id for level in (MINE, THEMES) for row in catalog.summaries(level)):
        theme = catalog.theme(theme_id)
        for number in theme.members[wanted[theme.members]].tolist():
            names[number].append(theme.name)
    return names
