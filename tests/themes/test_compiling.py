from engine.index import neighbours, scoring
from engine.project import Project
from engine.services.compiling import run_the_others
from engine.themes import selection


def test_the_second_process_compiles_what_a_build_calls(sample_records, tmp_path):
    """With other types, its work would be wasted."""
    project = Project.open(tmp_path / "new.themes", create=True)
    project.importing.add_records(sample_records[:300])
    project.build()
    kernels = (neighbours._nearest, scoring._search_each, scoring._score_each, selection._choose)
    before = [list(kernel.signatures) for kernel in kernels]
    run_the_others()
    assert all(before) and [kernel.signatures for kernel in kernels] == before
