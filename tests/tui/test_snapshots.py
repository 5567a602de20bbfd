"""Whole screens, as text. After a change that is meant: UPDATE_SNAPSHOTS=1 pytest tests/tui/test_snapshots.py

The themes are fixed here, so that tuning the discovery leaves the pictures alone.
"""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from engine.catalog.building import publish
from engine.levels.model import Analysis, Level
from engine.project import Project
from engine.themes.model import Term, Theme
from sample_data import SAMPLE
from tests.tui.pilot import exploring, press, screen_text

SUBJECTS = {
    "Pneumocystis pneumonia": ("pneumocystis", "pentamidine", "carinii", "pneumonia"),
    "Cytomegalovirus retinitis": ("retinitis", "ganciclovir", "cytomegalovirus", "foscarnet"),
    "Kaposi's sarcoma": ("sarcoma", "lesions", "interferon", "cutaneous"),
}
SCENES = {
    "overview": ["enter", "down"],
    "labels": ["enter", "down", "]", "3"],
    "reader": ["enter", "down", "4", "enter"],
    "why": ["enter", "down", "4", "w"],
    "differences": ["d"],
    "seed_from": ["S"],
    "help": ["?"],
}


def theme_of(name, words, records, kind="theme", children=()):
    terms = tuple(Term(f"{word}!!t", 400 / place, 8.0 - place % 5) for place, word in enumerate(words, 1))
    texts = [f"{record.title} {record.abstract}".lower() for record in records]
    scores = np.array([sum(t.weight for t in terms if t.term[:-3] in text) for text in texts])
    members = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 8)]
    core, cutoff = (int((scores > 12).sum()), 12.0) if kind == "theme" else (len(members), None)
    return Theme(name, kind, name, terms, members, scores[members], core, cutoff, children)


@pytest.fixture(scope="module")
def fixed_project(tmp_path_factory):
    project = Project.open(tmp_path_factory.mktemp("fixed") / "sample.themes", create=True)
    project.add(SAMPLE)
    numbers = project.snapshot.corpus.numbers
    records = [record for _, batch in project.snapshot.corpus.batches() for record in batch]
    themes = {name: theme_of(name, words, records) for name, words in SUBJECTS.items()}
    words = [word for subject in SUBJECTS.values() for word in subject]
    themes["group"] = theme_of("Opportunistic diseases", words, records, "group", tuple(SUBJECTS))
    rest = np.setdiff1d(numbers, themes["group"].members)
    themes["rest"] = Theme("rest", "rest", "In no theme", (), rest, np.zeros(len(rest)), len(rest))
    levels = [Level("overview", None, ("group",)), Level("1", None, tuple(SUBJECTS))]
    publish(project.snapshot.catalog, Analysis(numbers, themes, levels, {}))
    project.refresh()
    project.snapshot.labelling().summarise()
    return project.folder.path


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
async def test_the_screens_look_as_they_did(fixed_project, tmp_path, size):
    pictures = []
    project = Project.open(shutil.copytree(fixed_project, tmp_path / "sample.themes"))
    for name, keys in SCENES.items():
        project.remember("explorer", {})
        async with exploring(project, size) as (pilot, _):
            for key in keys:
                await press(pilot, key)
            pictures.append(f"# {name}\n{screen_text(pilot.app)}\n")
    stored = Path(__file__).with_name("snapshots") / f"{size[0]}x{size[1]}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        stored.write_text("\n".join(pictures), encoding="utf-8")
    assert "\n".join(pictures) == stored.read_text(encoding="utf-8")
