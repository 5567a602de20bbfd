import pytest

from engine.index import neighbours, scoring
from engine.settings import DEFAULT, PAPER
from engine.themes import company, emphasis, habits, holding, likeness, tallying
from engine.themes.compiling import run_the_others
from tests.themes.made import analysis_of

_OF_THE_DEFAULT = (
    emphasis._emphasis,
    habits._count,
    habits._count_pairs,
    likeness._likeness,
    holding._place,
    company._keep,
)


@pytest.mark.parametrize(("settings", "own"), [(DEFAULT, _OF_THE_DEFAULT), (PAPER, (neighbours._nearest,))])
def test_the_second_process_compiles_what_a_build_calls(sample_records, settings, own):
    """With other types, its work would be wasted."""
    analysis_of(sample_records[:300], settings)
    kernels = (*own, scoring._search_each, tallying._tally)
    before = [list(kernel.signatures) for kernel in kernels]
    run_the_others(settings.is_paper)
    assert all(before) and [kernel.signatures for kernel in kernels] == before
