"""Why a collection gave no theme."""

from engine.index.notation import HAS_ABSTRACT
from engine.themes.grower import Grower


def why_no_theme(grower: Grower, fewest: int) -> str:
    """The first cause that holds, where a theme needs `fewest` records."""
    index = grower.index
    if len(index) < 2 * fewest:
        return f"There are too few records: a theme needs {fewest}, and as many on other subjects."
    if not len(index.keys):
        return "No two records have a word in common. They may have no text, or only names and numbers."
    if not (index.frequency >= fewest).any():
        lack = "" if (index.traits & HAS_ABSTRACT).any() else ", and they have titles only"
        return f"No word is in {fewest} records{lack}."
    frequency = index.frequency[grower.allowed()]
    shared = frequency[frequency >= fewest]
    if not len(shared):
        ignored = ", or are ignored" if grower.settings.ignored else ""
        return f'The words that the records share name no subject, like "study" and "results"{ignored}.'
    if (shared > len(index) / 2).all():
        return "The records are too alike: the words that they share are in most of them, and set none apart."
    return f"No {fewest} records that are otherwise alike have one subject in their titles, or repeat it."
