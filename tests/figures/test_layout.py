import shutil

import numpy as np
import pytest
from sklearn.manifold import trustworthiness
from sklearn.metrics.pairwise import cosine_similarity

from engine.catalog.embedding import NEIGHBOURS, embed
from engine.catalog.places import places_of
from engine.jobs import Job
from engine.project import Project
from tests.catalog.made import EYE, LUNG, analysis, publish


@pytest.mark.parametrize("count", [120, 900], ids=["all repel", "they take turns"])
def test_neighbours_stay_neighbours(count):
    random = np.random.default_rng(1)
    vectors = random.normal(size=(20, 30))[random.integers(20, size=count)] + random.normal(
        0, 0.5, (count, 30)
    )
    cosines = cosine_similarity(vectors) - 2 * np.eye(count)
    nearest = np.argsort(-cosines, axis=1)[:, :NEIGHBOURS]
    points = embed(nearest, np.take_along_axis(cosines, nearest, 1), Job())
    assert trustworthiness(vectors, points, n_neighbors=10, metric="cosine") > 0.93


def test_themes_that_are_all_alike_still_get_places():
    nearest = np.array([[1, 2], [0, 2], [0, 1]])
    for cosine in 0.0, 1.0:
        assert np.isfinite(embed(nearest, np.full((3, 2), cosine), Job())).all()


def test_places_are_null_until_a_map_is_drawn(made, run):
    assert [theme["place"] for theme in run("themes", "--json").json] == [None] * 4
    assert run("figure", "map", "map.svg").code == 0
    made.merge_themes(["T3", "T4"], "Both")
    for level in "1", "overview":
        places = np.array([theme["place"] for theme in run("themes", "--level", level, "--json").json], float)
        assert places.shape[1] == 2 and ((places >= 0) & (places <= 1)).all()
    publish(made, analysis([LUNG, EYE]))
    assert run("show", "T1", "--json").json["place"] is None


def test_a_build_has_one_map(project):
    points = places_of(project.snapshot.catalog).points.copy()
    shutil.rmtree(project.snapshot.corpus.cache.path / "map")
    again = Project.open(project.folder.path)
    assert (places_of(again.snapshot.catalog).points == points).all()
    again.add_texts(["Pentamidine for Pneumocystis carinii pneumonia"])
    assert (places_of(again.snapshot.catalog).points == points).all()


def test_sub_themes_lie_near_their_themes(project):
    catalog = project.snapshot.catalog
    places = places_of(catalog)
    gaps = [
        np.subtract(places.of(row.id), places.of(row.parent)) for row in catalog.summaries() if row.parent
    ]
    typical = np.median(np.hypot(*(places.points - places.points[::-1]).T))
    assert np.median(np.hypot(*np.transpose(gaps))) < typical / 3
