"""Every parameter of a build. A preset is one value of `Settings`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from engine.errors import ThematicError

MOST_TERMS = 1000
MOST_SEEDS = 200  # of a search result or other selection, best first
SUMMARY_TERMS = 40  # in the table of a cluster, a group or a selection
MOST_THEMES = 5000  # that are selected: linking them takes a themes × themes table
_MOST_NEIGHBOURS = 10_000
_LEAST_SHARE_OF_FORMAT_1 = 0.02


@dataclass(frozen=True)
class Settings:
    # The EM (section 4)
    terms: int = 30  # n_U
    least_share: float = 0.005  # of a term's documents that a theme must hold to use the term
    boilerplate: bool = False  # whether its terms can be used
    ignored: tuple[str, ...] = ()  # words and phrases that form no theme and reach no name

    # Seeding from every record (section 6). The default starts from concepts, and seldom needs these
    merge_dice: float = 0.0  # equation 6.1. 0 starts from concepts
    neighbours: int = 20  # in the set that the EM starts from
    seed_share: float = 0.34  # of the documents that are seeds; a small collection uses more
    stringencies: tuple[int, ...] = (9, 6)  # each seed is grown at each

    # Focusing (section 5)
    focus_step: int = 0  # terms added at a time. 0 leaves themes as they are
    focus_dice: float = 0.9
    focal_size: int = 10
    most_terms: int = 300

    # Building
    themes: int = 0  # the most to keep. 0 lets the data decide
    sample: int = 40_000  # documents for each wave, after which a build can resume. 0 makes few waves

    # Growing one theme on demand
    grow_stringencies: tuple[int, ...] = (8, 6, 4, 3, 2)  # tried in turn
    subject_terms: int = 80  # of its nearest records, that are added to a seed. 0 grows as the paper does

    # Levels
    thresholds: tuple[float, ...] = ()  # six, for single link. None lets the data decide
    groups: int = 30  # the most that the Overview has

    def __post_init__(self) -> None:
        limits = {
            "neighbours": (2, _MOST_NEIGHBOURS),
            "seed_share": (1e-6, 1),
            "sample": (0, 10**9),
            "terms": (1, MOST_TERMS),
            "stringencies": (1, self.terms),
            "grow_stringencies": (1, MOST_TERMS),
            "subject_terms": (0, MOST_TERMS),
            "focus_step": (0, MOST_TERMS),
            "focal_size": (1, self.terms if self.focus_step else MOST_TERMS),
            "most_terms": (self.terms if self.focus_step else 1, MOST_TERMS),
            "themes": (0, MOST_THEMES),
            "groups": (1, 200),
        } | dict.fromkeys(("least_share", "focus_dice", "merge_dice", "thresholds"), (0, 1))
        for name, (low, high) in limits.items():
            value = getattr(self, name)
            if not all(low <= each <= high for each in (value if isinstance(value, tuple) else (value,))):
                raise ThematicError(f"The setting {name} must be from {low:g} to {high:,}, not {value}.")
            if value == () and name != "thresholds":
                raise ThematicError(f"The setting {name} needs a value.")
        if len(self.thresholds) not in (0, 6) or list(self.thresholds) != sorted(self.thresholds)[::-1]:
            raise ThematicError("The setting thresholds needs six falling values, or none.")

    @property
    def is_paper(self) -> bool:
        """Whether a build follows section 6, on the paper's terms, instead of starting from concepts."""
        return self.merge_dice > 0

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        """These settings with some replaced. Values may be text, as typed, or as JSON stores them."""
        known = {field.name: field for field in fields(self)}
        changes = {}
        for given, value in values.items():
            name = given.strip().lower().replace("-", "_")
            if name not in known:
                raise ThematicError(f"There is no setting '{given}'. The settings are {', '.join(known)}.")
            try:
                changes[name] = _converted(value, known[name].type)
            except (ValueError, KeyError):
                raise ThematicError(f"The setting {name} cannot be '{value}'.") from None
        return replace(self, **changes)


def _converted(value: Any, kind: Any) -> Any:
    if hasattr(kind, "__args__"):
        each = kind.__args__[0]
        if isinstance(value, str):
            value = value.split(",") if each is str else value.replace(",", " ").split()
        if each is str:
            return tuple(filter(None, (" ".join(str(part).split()) for part in value)))
        return tuple(map(each, value))
    if kind is bool:
        return {"true": True, "yes": True, "false": False, "no": False}[str(value).lower()]
    return kind(value)


DEFAULT = Settings()
PAPER = Settings(
    neighbours=100,
    seed_share=1,
    sample=0,
    stringencies=(10,),
    least_share=0,
    boilerplate=True,
    focus_step=5,
    merge_dice=0.9,
    grow_stringencies=(10,),
    subject_terms=0,
    thresholds=(0.9, 0.8, 0.7, 0.6, 0.5, 0.4),
)
PRESETS = {"default": DEFAULT, "paper": PAPER}


def stored_settings(values: Mapping[str, Any]) -> Settings:
    """The settings that a stored build or grown theme names, without any that no longer exist."""
    known = {field.name for field in fields(Settings)}
    if "near_share" in values and values.get("least_share") == _LEAST_SHARE_OF_FORMAT_1:
        known.remove("least_share")  # it was the default then, and not the user's choice
    return DEFAULT.changed({name: value for name, value in values.items() if name in known})


def preset(name: str) -> Settings:
    if name.lower() not in PRESETS:
        raise ThematicError(f"There is no preset '{name}'. The presets are {' and '.join(PRESETS)}.")
    return PRESETS[name.lower()]
