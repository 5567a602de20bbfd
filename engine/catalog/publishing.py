"""From a finished analysis to a stored build: lasting ids, and what changed."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from engine.catalog.build_files import StoredBuild, write_build
from engine.catalog.builds import BuildStore
from engine.catalog.edits import Trace
from engine.catalog.following import (
    CARRIES_ON,
    UNCHANGED,
    alike,
    best_pairs,
    fingerprint,
    likeness,
    term_dice,
    words_of,
)
from engine.levels.model import KMEANS, REST, Analysis, Level
from engine.themes.model import Theme

_PREFIXES = {"theme": "T", "cluster": "C", "group": "G"}


class Identity(NamedTuple):
    id: str
    key: str


class Publication:
    """One analysis on its way into the store. The caller holds the builder's lock."""

    def __init__(self, store: BuildStore, analysis: Analysis, scope: str) -> None:
        self._store, self._analysis, self._scope = store, analysis, scope
        self._kept = store.kept()
        self._issued = store.issued()
        for build in self._kept:
            for prefix, highest in build.facts["issued"].items():
                self._issued[prefix] = max(highest, self._issued.get(prefix, 0))
        self._identities = {REST: Identity(scope + REST, scope + REST)}
        k_means = {entry for level in analysis.levels if level.name == KMEANS for entry in level.entries}
        listed = dict.fromkeys([*(e for level in analysis.levels for e in level.entries), *analysis.themes])
        self._families: dict[str, list[str]] = {prefix: [] for prefix in "TCGK"}
        for entry in listed:
            if analysis.themes[entry].kind == "rest":
                self._identities[entry] = self._identities[REST]
            else:
                self._families["K" if entry in k_means else _PREFIXES[analysis.themes[entry].kind]].append(
                    entry
                )

    def store(self, facts: dict[str, Any], edited: Sequence[Trace], *, keep_ids: bool, current: bool) -> None:
        """With `keep_ids` the analysis amends the current build, and takes its place in the history."""
        amended = self._kept[0] if keep_ids and self._kept else None
        earlier = [build for build in self._kept if build is not amended and not build.facts["partial"]]
        if amended:
            for theme_id in self._analysis.themes.keys() & amended.rows.keys():
                self._identities[theme_id] = Identity(theme_id, amended.keys[amended.rows[theme_id]])
        self._follow()
        self._name_the_new(edited)
        analysis, keys = self._renamed()
        if amended:
            facts = (
                facts
                | {name: amended.facts[name] for name in ("time", "changes")}
                | {"number": amended.number}
            )
        else:
            changes = _changes(earlier[0], analysis) if earlier else None
            facts = facts | {"time": time.time(), "changes": changes, "number": self._issue("build")}
        facts |= {"keys": keys, "issued": self._issued}
        versions = [build.version for build in earlier]
        place = 0 if current or amended else 1
        self._store.add(lambda path: write_build(path, analysis, facts), self._issued, versions, place)

    def _issue(self, prefix: str) -> int:
        self._issued[prefix] = self._issued.get(prefix, 0) + 1
        return self._issued[prefix]

    def _waiting(self, prefix: str) -> list[str]:
        return [entry for entry in self._families[prefix] if entry not in self._identities]

    def _follow(self) -> None:
        """Each theme carries on the most alike in any kept build, so trying other settings loses no ids."""
        ids = {key: theme_id for build in reversed(self._kept) for key, theme_id in build.id_of_key.items()}
        pairs: list[tuple[float, str, str]] = []

        def settle(least: float) -> None:
            taken = {identity.key for identity in self._identities.values()}
            free = (pair for pair in pairs if pair[1] not in self._identities and pair[2] not in taken)
            self._identities |= {new: Identity(ids[key], key) for new, key in best_pairs(free, least).items()}

        for build in self._kept:
            pairs += self._pairs(build)
            settle(UNCHANGED)
        settle(CARRIES_ON)

    def _pairs(self, build: StoredBuild) -> Iterator[tuple[float, str, str]]:
        """The likeness of waiting entries to the build's themes, which are given by their keys."""
        taken = {identity.key for identity in self._identities.values()}
        common = np.intersect1d(build.records, self._analysis.records, assume_unique=True)
        for prefix in filter(self._waiting, self._families):
            waiting, family = self._waiting(prefix), self._scope + prefix
            keys = [
                key for key, old in build.id_of_key.items() if old.startswith(family) and key not in taken
            ]
            old = [build.theme(build.rows[build.id_of_key[key]]) for key in keys]
            for score, left, right in alike(old, [self._analysis.themes[e] for e in waiting], common):
                yield score, waiting[left], keys[right]

    def _name_the_new(self, edited: Sequence[Trace]) -> None:
        taken = {identity.key for identity in self._identities.values()}
        reserved = taken | {key for build in self._kept for key in build.keys} | {t.key for t in edited}
        for prefix in self._families:
            waiting = self._waiting(prefix)
            themes = [self._analysis.themes[entry] for entry in waiting]
            lost = [t for t in edited if t.key not in taken and t.id.startswith(self._scope + prefix)]
            found = _find_again(lost, themes)
            for position, entry in enumerate(waiting):
                key = self._scope + prefix + fingerprint(themes[position])
                while key in reserved:
                    key += "+"
                key = lost[found[position]].key if position in found else key
                reserved.add(key)
                self._identities[entry] = Identity(f"{self._scope}{prefix}{self._issue(prefix)}", key)

    def _renamed(self) -> tuple[Analysis, list[str]]:
        ids = {entry: identity.id for entry, identity in self._identities.items()}
        order = sorted(self._analysis.themes.items(), key=lambda item: item[1].kind != "theme")
        themes = {
            ids[entry]: replace(
                theme,
                id=ids[entry],
                children=tuple(ids[child] for child in theme.children if child in ids),
                parent=ids.get(theme.parent or ""),
            )
            for entry, theme in order
        }
        levels = [
            Level(level.name, level.threshold, tuple(ids[e] for e in level.entries if ids[e] != ids[REST]))
            for level in self._analysis.levels
        ]
        keys = [self._identities[entry].key for entry, _ in order]
        return replace(self._analysis, themes=themes, levels=levels), keys


def _find_again(lost: Sequence[Trace], themes: Sequence[Theme]) -> dict[int, int]:
    """Pair new themes with edited ones that no kept build has, by their terms alone."""
    wanted: dict[frozenset[str], list[int]] = {}
    for position, trace in enumerate(lost):
        for term in trace.terms[:5]:
            wanted.setdefault(words_of(term), []).append(position)
    return best_pairs(
        (term_dice(lost[other].terms, theme.terms[: len(lost[other].terms)]), position, other)
        for position, theme in enumerate(themes if lost else ())
        for other in {other for term in theme.terms for other in wanted.get(words_of(term), ())}
    )


def _changes(earlier: StoredBuild, analysis: Analysis) -> dict[str, Any]:
    themes = {theme.id: theme for theme in analysis.themes.values() if theme.kind == "theme"}
    before = {earlier.ids[row]: row for row, kind in enumerate(earlier.kinds) if kind == "theme"}
    sizes = np.diff(earlier.member_starts).tolist()
    rows = []
    for theme_id, theme in themes.items():
        if theme_id not in before:
            rows.append(("new", theme_id, theme.name, 0, len(theme.members)))
        elif likeness(earlier.theme(before[theme_id]), theme) < UNCHANGED:
            rows.append(("changed", theme_id, theme.name, sizes[before[theme_id]], len(theme.members)))
    rows += [
        ("gone", old, earlier.names[row], sizes[row], 0) for old, row in before.items() if old not in themes
    ]
    return {"since": earlier.number, "themes": rows}
