"""Write the sample records again: `python -m sample_data.generate`. The same seed gives the same file."""

import csv
import random
import re
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sample_data import SAMPLE

RECORDS = 2000
FIRST_YEAR, LAST_YEAR = 1985, 2005
NOTICE = "Fictional record, made for Thematic's sample data. No such study exists."

_HERE = Path(__file__).parent
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<(\w+)>")
_ABBREVIATED = re.compile(r"(.+) \((\w+)\)")
_MAIN_QUALIFIERS = {
    "clinical": ("drug therapy", "diagnosis", "complications", "epidemiology", "pathology"),
    "laboratory": ("genetics", "immunology", "metabolism", "physiology"),
    "assay": ("methods", "standards"),
    "population": ("epidemiology", "psychology", "prevention & control"),
}
_ROLE_QUALIFIERS = {
    "sign": "etiology",
    "site": "pathology",
    "cause": "isolation & purification",
    "harm": "chemically induced",
    "molecule": "metabolism",
}

Fields = list[tuple[str, str]]


@dataclass
class Subject:
    share: int
    years: tuple[int, int]
    overlaps: list[str]
    mesh: list[str]
    qualifiers: tuple[str, ...]
    journals: list[str]
    roles: dict[str, list[str]]
    wording: dict[str, list[str]]


def _read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((_HERE / name).read_text(encoding="utf-8"))


def read_subjects() -> dict[str, Subject]:
    """Each subject under its first MeSH heading."""
    data, wording = _read_toml("subjects.toml"), _read_toml("wording.toml")
    subjects = {}
    for entry in data["subjects"]:
        family = data["families"][entry["family"]]
        style = entry.get("style", family["style"])
        roles: dict[str, list[str]] = {}
        for role, phrases in (*entry["roles"].items(), *family["roles"].items()):
            roles.setdefault(role, []).extend(phrases.split("; "))
        roles |= {role: phrases.split("; ") for role, phrases in entry.get("only", {}).items()}
        subjects[entry["mesh"][0]] = Subject(
            entry["share"],
            entry["years"],
            entry["overlaps"],
            entry["mesh"],
            (entry["subheading"],) if "subheading" in entry else _MAIN_QUALIFIERS[style],
            family["journals"],
            {role: list(dict.fromkeys(phrases)) for role, phrases in roles.items()},
            wording[style] | {"titles": entry.get("titles", wording[style]["titles"])},
        )
    return subjects


def read_headings() -> dict[str, str]:
    """The MeSH descriptor of each phrase that has one."""
    with (_HERE / "headings.csv").open(encoding="utf-8", newline="") as file:
        return {row["phrase"]: row["descriptor"] for row in csv.DictReader(file)}


class Writer:
    """Writes one record's sentences on one subject, and remembers the phrases that it used."""

    def __init__(self, subject: Subject, chance: random.Random) -> None:
        self.subject, self.chance = subject, chance
        self.used: dict[str, str] = {}
        self._defined: set[str] = set()
        # A paper keeps to a few of its subject's phrases, and to one place.
        self._phrases = {
            role: sorted(phrases, key=lambda phrase: chance.random() * (phrases.index(phrase) + 1))[
                : 1 if role == "place" else 4
            ]
            for role, phrases in subject.roles.items()
        }

    def sentences(self, part: str, count: int = 1) -> list[str]:
        frames = [self._choose(frame) for frame in self.subject.wording[part]]
        frames = [frame for frame in frames if self._can_fill(frame)]
        chosen = sorted(self.chance.sample(frames, min(count, len(frames))), key=frames.index)
        return [self._fill(frame, in_title=part == "titles") for frame in chosen]

    def _choose(self, frame: str) -> str:
        return _CHOICE.sub(lambda choice: self.chance.choice(choice[1].split("|")), frame)

    def _can_fill(self, frame: str) -> bool:
        slots = _SLOT.findall(frame)
        return all(
            self._figure(slot) or slots.count(slot) <= len(self._phrases.get(slot, ())) for slot in slots
        )

    def _fill(self, frame: str, in_title: bool) -> str:
        taken: list[str] = []

        def phrase_for(slot: re.Match[str]) -> str:
            if figure := self._figure(slot[1]):
                return figure
            free = [phrase for phrase in self._phrases[slot[1]] if phrase not in taken] or taken
            phrase = free[0] if self.chance.random() < 0.35 else self.chance.choice(free)
            taken.append(phrase)
            self.used.setdefault(phrase, slot[1])
            return self._spell(phrase, in_title)

        text = _SLOT.sub(phrase_for, frame)
        return text if re.match(r"g?p\d", text) else text[0].upper() + text[1:]

    def _spell(self, phrase: str, in_title: bool) -> str:
        """An abbreviation is left out of the title, defined once in the abstract, and then stands alone."""
        if not (parts := _ABBREVIATED.fullmatch(phrase)):
            return phrase
        if in_title:
            return parts[1]
        if phrase in self._defined:
            return parts[2]
        self._defined.add(phrase)
        return phrase

    def _figure(self, slot: str) -> str:
        chance = self.chance
        match slot:
            case "count":
                return str(20 + int(chance.lognormvariate(4.3, 1)))
            case "few":
                return str(chance.randint(2, 14))
            case "percent":
                return f"{chance.randint(4, 78)}%"
            case "statistic":
                return f"p {chance.choice('=<')} 0.0{chance.randint(1, 5)}"
        return ""


def _mesh(writers: list[Writer], headings: dict[str, str], chance: random.Random) -> list[str]:
    main = writers[0].subject
    found = {"Humans": "", chance.choice(("HIV Infections", "Acquired Immunodeficiency Syndrome")): ""}
    for writer in writers:
        harmed = "harm" in writer.used.values()
        for phrase, role in writer.used.items():
            if phrase not in headings or chance.random() < 0.25:
                continue
            qualifier = _ROLE_QUALIFIERS.get(role, "")
            if role == "drug":
                qualifier = "pharmacology" if "molecule" in writer.subject.roles else "therapeutic use"
                qualifier = f"adverse effects/{qualifier}" if harmed and chance.random() < 0.6 else qualifier
            found[headings[phrase]] = qualifier
        first, *others = writer.subject.mesh
        found |= {name: "" for name in others if name not in found and chance.random() < 0.6}
        qualifier = chance.choice(writer.subject.qualifiers)
        if writer.subject is main and qualifier:
            found[first] = f"*{qualifier}"
        elif writer.subject is main:
            found.pop(first, None)
            found[f"*{first}"] = ""
        else:
            found[first] = qualifier
    return sorted((f"{name}/{qualifier}".rstrip("/") for name, qualifier in found.items()), key=_unstarred)


def _unstarred(heading: str) -> str:
    return heading.lstrip("*")


def _year(subject: Subject, chance: random.Random) -> int:
    while not FIRST_YEAR <= (year := round(chance.gauss(*subject.years))) <= LAST_YEAR:
        pass
    return year


def _record(subjects: dict[str, Subject], headings: dict[str, str], chance: random.Random) -> Fields:
    listed = list(subjects.values())
    subject = chance.choices(listed, [one.share for one in listed])[0]
    year = _year(subject, chance)
    writers = [Writer(subject, chance)]
    other = subjects[chance.choice(subject.overlaps)]
    if chance.random() < 0.35 and year >= other.years[0] - 2 * other.years[1]:
        writers.append(Writer(other, chance))

    title = writers[0].sentences("titles")[0]
    abstract = writers[0].sentences("aims") + writers[0].sentences("findings", chance.randint(5, 8))
    for writer in writers[1:]:
        abstract += writer.sentences("findings", 3) + writer.sentences("conclusions")
    abstract += writers[0].sentences("conclusions")

    has_abstract, translated = chance.random() > 0.06, chance.random() < 0.03
    fields = [("DP", str(year)), ("TI", f"[{title}]." if translated else f"{title}.")]
    if has_abstract:
        fields.append(("AB", " ".join(abstract)))
    fields.append(("LA", chance.choice(("fre", "ger", "spa")) if translated else "eng"))
    fields.append(("PT", "Journal Article" if has_abstract else chance.choice(("Letter", "Editorial"))))
    if has_abstract and chance.random() < 0.5:
        fields.append(("PT", chance.choice(subject.wording["types"])))
    fields.append(("JT", chance.choice(subject.journals)))
    # As in PubMed, the latest records are the likeliest to be waiting for their headings.
    if chance.random() > (0.4 if year >= LAST_YEAR - 1 else 0.05):
        fields += [("MH", heading) for heading in _mesh(writers, headings, chance)]
    return [*fields, ("GN", NOTICE)]


def _stray(letter: list[str], chance: random.Random) -> Fields:
    title, text = letter
    year = str(chance.randint(FIRST_YEAR, LAST_YEAR))
    return [
        ("DP", year),
        ("TI", f"{title}."),
        ("AB", text),
        ("LA", "eng"),
        ("PT", "Letter"),
        ("JT", "Notional Journal of AIDS Medicine"),
        ("GN", NOTICE),
    ]


def generate(count: int = RECORDS, seed: int = 2002) -> Iterator[str]:
    """Records in MEDLINE form, no two with the same title."""
    subjects, headings, chance = read_subjects(), read_headings(), random.Random(seed)
    strays = _read_toml("strays.toml")["letters"]
    titles: set[str] = set()
    while len(titles) < count:
        place = len(titles) - (RECORDS - len(strays))
        fields = (
            _stray(strays[place], chance) if 0 <= place < len(strays) else _record(subjects, headings, chance)
        )
        title = dict(fields)["TI"].strip("[].").lower()
        if title not in titles:
            titles.add(title)
            yield "".join(_line(*field) for field in [("OID", f"sample-{len(titles):04}"), *fields])


def _line(tag: str, value: str) -> str:
    lines = textwrap.wrap(value, 82, break_on_hyphens=False, break_long_words=False)
    return f"{tag:<4}- " + "\n      ".join(lines) + "\n"


if __name__ == "__main__":
    SAMPLE.write_text("\n".join(generate()), encoding="utf-8", newline="\n")
