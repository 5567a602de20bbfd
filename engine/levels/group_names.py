"""Names for clusters and groups, from the themes in them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from engine.index.notation import split
from engine.themes.model import EITHER, Theme
from engine.themes.names import LONGEST, capitalised
from engine.themes.spellings import stems_of

# For each of some subjects, the broad areas of a vocabulary that it lies in.
Areas = Callable[[Sequence[str]], list[list[str]]]

_MOST_PARTS, _THEMES_READ = 3, 12
_MOST_AREAS = 3
_KNOWN = 0.35  # of the themes' subjects that a vocabulary must know, for the records to be of its field
_TERMS_READ = 5  # of a theme, whose subject alone may be unknown or have several senses
# Shares of a group's themes: that a name must cover, that need no further part, and that a part must add.
_FITS, _FITS_WELL, _ADDS = 0.35, 0.58, 0.1
_FEWEST_IN_AREA = 2  # themes. One alone may lie there by another sense of its name
_MOST_THEMES = 80  # of a group, that are looked up
_FEW_THEMES = 6  # a group of so few is best named by them
_ROOT = 5


def listed(subjects: Iterable[str]) -> str:
    """The first few of these subjects that each bring a new word."""
    chosen: list[str] = []
    said = set[str]()
    for subject in islice(subjects, _THEMES_READ):
        roots = {stem[:_ROOT] for stem in stems_of(subject.lower())}
        if not roots & said and (not chosen or len(", ".join([*chosen, subject])) <= LONGEST):
            chosen.append(subject)
            said |= roots
            if len(chosen) == _MOST_PARTS:
                break
    return capitalised(", ".join(chosen))


def first_subject(theme: Theme) -> str:
    """As it is written inside a sentence."""
    if theme.subject:
        return split(theme.subject[0].partition(EITHER)[0])[0]
    subject = theme.name.partition(", ")[0]
    return subject.lower() if subject[1:].islower() and "'" not in subject else subject


def group_names(groups: Sequence[Sequence[Theme]], areas: Areas | None) -> list[str]:
    """The areas that each group's themes share, or its few themes, or "" where its terms must name it."""
    return [
        listed(map(first_subject, group)) if len(group) <= _FEW_THEMES else name
        for group, name in zip(groups, _by_areas(groups, areas), strict=True)
    ]


def _by_areas(groups: Sequence[Sequence[Theme]], areas: Areas | None) -> list[str]:
    groups = [group[:_MOST_THEMES] for group in groups]
    themes = [theme for group in groups for theme in group]
    if areas is None or not themes:
        return [""] * len(groups)
    texts = {
        theme.id: [first_subject(theme), *(term.text for term in theme.terms[:_TERMS_READ])]
        for theme in themes
    }
    distinct = list(dict.fromkeys(text for some in texts.values() for text in some))
    known = dict(zip(distinct, areas(distinct), strict=True))
    if sum(bool(known[some[0]]) for some in texts.values()) < _KNOWN * len(themes):
        return [""] * len(groups)
    # A large theme has more say, but not in proportion: it would speak for dozens.
    votes = {
        theme.id: (_areas_of([known[text] for text in texts[theme.id]]), len(theme.members) ** 0.5)
        for theme in themes
    }
    names = [_shared([votes[theme.id] for theme in group]) for group in groups]
    # Where two groups lie in the same areas, their first themes tell them apart.
    return [
        f"{name}: {_first_two(group)}" if name and names.count(name) > 1 else name
        for name, group in zip(names, groups, strict=True)
    ]


def _first_two(group: Sequence[Theme]) -> str:
    return ", ".join(islice(dict.fromkeys(map(first_subject, group)), 2))


def _areas_of(of_terms: list[list[str]]) -> set[str]:
    """A theme's: those of its subject, which comes first, and those that most of its terms agree on."""
    votes = Counter(area for some in of_terms for area in some)
    most = max([*votes.values(), 2 if of_terms[0] else 1])
    return {*of_terms[0], *(area for area, count in votes.items() if count == most)}


def _shared(themes: list[tuple[set[str], float]]) -> str:
    """Each theme is given as its areas and its say."""
    left, chosen = [theme for theme in themes if theme[0]], list[str]()
    known = len(left)
    while len(chosen) < _MOST_AREAS and len(left) > (1 - _FITS_WELL) * known:
        counts = Counter(area for areas, _ in left for area in sorted(areas))
        common = [area for area, count in counts.items() if count >= max(_ADDS * known, _FEWEST_IN_AREA)]
        if not common:
            break
        chosen.append(max(common, key=lambda area: sum(say for areas, say in left if area in areas)))
        left = [theme for theme in left if chosen[-1] not in theme[0]]
    if known - len(left) < _FITS * len(themes):
        return ""
    return "; ".join([chosen[0], *map(str.lower, chosen[1:])])
