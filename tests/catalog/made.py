"""Small analyses made by hand, so that the catalog is tested apart from the build."""

import numpy as np

from engine.catalog import building
from engine.catalog.builds import BuildStore
from engine.catalog.publishing import Publication
from engine.levels.model import Analysis, Level
from engine.records import Record
from engine.themes.model import Term, Theme


def theme(theme_id, words, members, *, kind="theme", near=0, children=()):
    words = words.split(",")
    terms = tuple(Term(w if "!" in w else f"{w}!!t", 100.0 - 10 * i, 3.0) for i, w in enumerate(words))
    members = np.array(members, np.int32)
    scores = np.linspace(9, 3, len(members))
    cutoff = 4.0 if kind == "theme" else None
    name = words[0].capitalize()
    return Theme(theme_id, kind, name, terms, members, scores, len(members) - near, cutoff, children)


def analysis(themes, *, records=60, partial=False):
    """The themes as level 1, with the first two joined at level 2 and grouped in the overview."""
    first = themes[:2]
    union = np.unique(np.concatenate([t.members for t in first]))
    words, children = ",".join(t.terms[0].term for t in first), tuple(t.id for t in first)
    others = [
        theme("c", words, union, kind="cluster", children=children),
        theme("g", words, union, kind="group", children=children),
        theme(
            "rest",
            "other",
            np.setdiff1d(range(records), np.concatenate([t.members for t in themes])),
            kind="rest",
        ),
    ]
    levels = [
        Level("overview", None, ("g",)),
        Level("1", 0.9, tuple(t.id for t in themes)),
        Level("2", 0.5, ("c", *(t.id for t in themes[2:]))),
    ]
    return Analysis(
        np.arange(records), {t.id: t for t in [*others, *themes]}, levels, {}, {"last_text": records}, partial
    )


def publish(project, made, **options):
    building.publish(project.refresh().catalog, made, **options)
    return project.refresh().catalog


def publish_selection(project, made, name):
    number = project.snapshot.catalog.store.new_selection()
    Publication(BuildStore(project.folder, number), made, f"S{number}.").store(
        {"name": name}, [], keep_ids=False, current=True
    )


LUNG = theme("a", "lung,pneumonia,drug,cell,lung cell!!p", range(0, 20), near=2)
EYE = theme("b", "eye,retina,drug,retinitis!", range(15, 30))
BLOOD = theme("d", "blood,cell,donor,il 2!!p", range(50, 40, -1))
SKIN = theme("e", "skin,rash", range(30, 40))


def _record(number):
    subjects = (
        (LUNG, "Lung cell. Pneumonia. Drug."),
        (EYE, "Eye. Retina. Drug."),
        (BLOOD, "Blood. Cell. Donor. IL-2."),
        (SKIN, "Skin. Rash."),
    )
    return Record(
        id=f"r{number}",
        title=f"Report {number}",
        abstract=" ".join(text for subject, text in subjects if number in subject.members),
        year=1980 + number // 4 if number < 59 else None,
        journal="Even" if number % 2 == 0 else "Odd",
        mesh=("Retinitis",) if number in EYE.members else (),
        publication_types=("Review",) if number % 10 == 0 else ("Journal Article",),
    )


RECORDS = [_record(number) for number in range(60)]
