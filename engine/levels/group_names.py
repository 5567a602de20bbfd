"""Names for clusters and groups, from the themes in them."""

from collections.abc import Callable, Sequence

from engine.themes.model import Theme
from engine.themes.names import LONGEST
from engine.themes.spellings import stems_of

# For each of some subjects, the broader ones that it lies under in a vocabulary, each with how deep it lies.
Broader = Callable[[Sequence[str]], list[dict[str, int]]]

_MOST_PARTS = 3
_ROOT = 5


def listed(subjects: Sequence[str]) -> str:
    """The first few of these subjects that each bring a new word."""
    chosen: list[str] = []
    said = set[str]()
    for subject in subjects:
        roots = {stem[:_ROOT] for stem in stems_of(subject.lower())}
        if not roots & said and (not chosen or len(", ".join([*chosen, subject])) <= LONGEST):
            chosen.append(subject)
            said |= roots
            if len(chosen) == _MOST_PARTS:
                break
    return ", ".join(chosen)


def first_subject(theme: Theme) -> str:
    return theme.name.partition(", ")[0]


def group_names(groups: Sequence[Sequence[Theme]], broader: Broader | None) -> list[str]:
    return [listed([first_subject(theme) for theme in sorted(themes, key=lambda each: -each.core)]) for themes in groups]
