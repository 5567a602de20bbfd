"""Which chemicals are drugs. MeSH has no flag for that."""

import re
from collections.abc import Sequence
from functools import cache

from engine.labels.making.lists import listed, lists, words
from engine.labels.mesh import Descriptor, branch
from engine.labels.shipped import DOSED


def drugs(descriptors: Sequence[Descriptor], medicines: set[str]) -> set[str]:
    """The names of those that are drugs. `medicines` has the ids of some that are known to be."""
    rules, therapeutic = lists("drugs"), branch(descriptors, ["Therapeutic Uses"])
    found = branch(descriptors, listed(rules["classes"]))
    found.update(DOSED.read_text(encoding="utf-8").splitlines(), listed(rules["named_in_full"]))
    for row in descriptors:
        is_made = row.id in medicines and not row.under(("D01", "D06", "D08", "D09", "D10", "D12", "D20"))
        if row.under(("D",)) and (
            is_made or has_drug_name(row.name) or therapeutic.intersection(row.actions)
        ):
            found.add(row.name)
    return found - branch(descriptors, listed(rules["not_classes"])) - set(listed(rules["not_drugs"]))


def has_drug_name(name: str) -> bool:
    return has_stem(name) or without_salt(name).lower() in words("drugs", "named")


def has_stem(name: str) -> bool:
    return bool(_stems().fullmatch(without_salt(name).lower()))


def without_salt(name: str) -> str:
    """Imatinib is a drug without its mesylate, but magnesium is not magnesium sulfate."""
    substance, _, salt = name.partition(" ")
    is_substance = len(substance) > 6 and substance.lower() not in words("drugs", "radicals")
    return substance if is_substance and salt.lower() in words("drugs", "salts") else name


@cache
def _stems() -> re.Pattern[str]:
    endings, beginnings = ("|".join(sorted(words("drugs", name))) for name in ("stems", "prefixes"))
    return re.compile(rf"[a-z]{{2,}}(?:{endings})|(?:{beginnings})[a-z]{{3,}}")
