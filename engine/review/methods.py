"""The methods of the review, in paragraphs for a journal. Each says only what the log shows."""

import datetime
from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import Array
from engine.review.decisions import ABSTRACT, FULL_TEXT, Code, counted, was_assessed, was_read
from engine.review.events import Judgement
from engine.review.prisma import Prisma, prisma
from engine.review.progress import agreements, samples, stopping
from engine.review.searches import OTHER, Search
from engine.review.seen import Seen
from engine.review.stopping import CLAIM

_WORDING = {ABSTRACT: ("record", "on title and abstract"), FULL_TEXT: ("report", "in full text")}
_SEARCHED, _IMPORTED, _OTHERWISE = "We searched", "We took records from", "We also identified records through"


def methods(seen: Seen) -> list[str]:
    flows = prisma(seen)
    paragraphs = [_searches(flows), _criteria(seen)]
    if seen.reviewers:
        paragraphs += [
            _abstracts(seen, flows),
            _stopping(seen, flows),
            _full_texts(seen, flows),
            _withheld(seen),
        ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _searches(flows: Prisma) -> list[str]:
    sentences, whole = [], flows.whole
    if flows.previous:
        earlier = counted(flows.previous.studies, "study", "studies")
        sentences.append(f"This updates a review that included {earlier}.")
    for lead in _SEARCHED, _IMPORTED, _OTHERWISE:
        if chosen := [_search(each) for each in flows.searches if _lead(each) == lead]:
            sentences.append(f"{lead} {_listed(chosen)}.")
    removed = [counted(whole.duplicates_joined + whole.duplicates_marked, "duplicate")]
    if whole.already_screened:
        removed.append(f"{whole.already_screened:,} that the earlier searches had found")
    left = whole.to_screen + whole.bulk_excluded
    sentences.append(
        f"Of {counted(whole.identified, 'record')} identified, we removed {_listed(removed)}, "
        f"which left {left:,}. Duplicates were found by their identifiers and citations in Thematic, "
        "or by hand."
    )
    return sentences


def _lead(search: Search) -> str:
    if search.kind == OTHER:
        return _OTHERWISE
    return _SEARCHED if search.is_named or search.strategy else _IMPORTED


def _search(search: Search) -> str:
    facts = [_date(search.date)] if search.date else []
    return f"{search.name} ({'; '.join([*facts, counted(search.identified, 'record')])})"


def _criteria(seen: Seen) -> list[str]:
    sides = ("inclusion", seen.protocol.include_if), ("exclusion", seen.protocol.exclude_if)
    return [
        f"The criteria for {side} were: {'; '.join(each.rstrip('.') for each in criteria)}."
        for side, criteria in sides
        if criteria
    ]


def _abstracts(seen: Seen, flows: Prisma) -> list[str]:
    votes, whole = seen.stages[ABSTRACT], flows.whole
    among = np.concatenate(
        [whole.boxes[name] for name in ("to_screen", "bulk_excluded", "duplicates_marked")]
    )
    sentences = _readers(seen, ABSTRACT, among)
    if piloted := int((_times_read(seen, ABSTRACT, np.intersect1d(votes.pilot, among)) > 1).sum()):
        sentences.append(f"Those screened twice include a random pilot set of {piloted:,}.")
    if seen.protocol.twice and seen.protocol.abstract_votes == 1:
        sentences.append(f"The protocol asked for a second vote on a random {seen.protocol.twice}%.")
    if any(each.queued for each in _judgements(seen, ABSTRACT, among)):
        sentences.append(
            "An active-learning ranker (kernel ridge regression on the records' text) put likely "
            "includes first, and made no decision itself."
        )
    if whole.bulk_excluded:
        sentences.append(
            f"We excluded {counted(whole.bulk_excluded, 'record')} unread, as members of off-topic themes."
        )
    if lacking := int((votes.cast[whole.boxes["unscreened"]] > 0).sum()):
        sentences.append(
            f"Still without a second vote, and counted as not screened: {counted(lacking, 'record')}."
        )
    return sentences + _differences(seen, ABSTRACT, among)


def _stopping(seen: Seen, flows: Prisma) -> list[str]:
    test, votes = stopping(seen, together=True), seen.stages[ABSTRACT].votes.values()
    heard = np.logical_or.reduce([was_read(codes) | (codes == Code.WITHHELD) for codes in votes])
    # A record that went straight to the full text, or that the team settled, was not passed over.
    if not (unread := int((seen.corpus.live & ~heard & ~was_read(seen.passed)).sum())):
        return []
    whose = " of both versions" if flows.previous else ""
    sentences = [f"Nobody read {unread:,} of the {counted(test.total, 'record')}{whose}."]
    if test.reached:
        sentences.append(
            f"After {test.read:,} had been read, the test of Callaghan and Müller-Hansen (2020) showed "
            f"{CLAIM} ({test.p_text})."
        )
    bounds = {name: sample for name, sample in samples(seen).items() if sample.complete}
    sentences += [f"{name} screened a sample. {sample.statement()}" for name, sample in bounds.items()]
    if not test.reached and not bounds:
        sentences.append(
            "Those that were read do not pass the stopping test, so no bound on recall is claimed."
        )
    return sentences


def _full_texts(seen: Seen, flows: Prisma) -> list[str]:
    whole = flows.whole
    if not whole.sought:
        return []
    sentences = [f"We sought the full text of {counted(whole.sought, 'report')}."]
    if whole.not_retrieved:
        sentences.append(f"We could not retrieve {whole.not_retrieved:,}.")
    among = np.setdiff1d(whole.boxes["sought"], whole.boxes["not_retrieved"])
    sentences += _readers(seen, FULL_TEXT, among) + _differences(seen, FULL_TEXT, among)
    if whole.full_text_waiting:
        sentences.append(f"Still to be decided: {counted(whole.full_text_waiting, 'report')}.")
    studies = counted(
        whole.studies, *(("new study", "new studies") if flows.previous else ("study", "studies"))
    )
    lead = "So far we have included" if whole.full_text_waiting else "We included"
    sentences.append(f"{lead} {studies}, in {counted(whole.included, 'report')}.")
    if flows.previous:
        total = counted(flows.total_studies, "study", "studies")
        sentences.append(f"The review now has {total}, in {counted(flows.total_reports, 'report')}.")
    return sentences


def _readers(seen: Seen, stage: str, among: Array) -> list[str]:
    """Who read how many, and how many were read twice."""
    times, (noun, how) = _times_read(seen, stage, among), _WORDING[stage]
    read = {name: int(was_assessed(codes[among]).sum()) for name, codes in seen.stages[stage].votes.items()}
    names, once, twice = (
        [name for name in read if read[name]],
        int((times == 1).sum()),
        int((times > 1).sum()),
    )
    imported = sum(each.imported for each in _judgements(seen, stage, among))
    sentences = []
    if twice:
        who = "Two reviewers" if times.max() == 2 else "Two or more reviewers"
        # How another tool's decisions were made is not known here.
        manner = ", blind to each other's decisions" if seen.was_blind(stage) and not imported else ""
        sentences.append(f"{who} each screened {counted(twice, noun)} {how}{manner}.")
    if once:
        who = f"One reviewer ({names[0]})" if len(names) == 1 else "One reviewer alone"
        sentences.append(f"{who} screened {f'{once:,} more' if twice else f'{counted(once, noun)} {how}'}.")
    if len(names) > 1:
        sentences.append(f"Of these, {_listed([f'{name} read {read[name]:,}' for name in names])}.")
    if imported:
        sentences.append(f"We imported {counted(imported, 'decision')} from files.")
    return sentences


def _judgements(seen: Seen, stage: str, among: Array) -> Iterator[Judgement]:
    votes = seen.stages[stage]
    for number in among[_times_read(seen, stage, among) > 0].tolist():
        yield from votes.judgements(number).values()


def _differences(seen: Seen, stage: str, among: Array) -> list[str]:
    sentences = []
    for _, names, (records, agreed, kappa) in (
        pair for pair in agreements(seen, among) if pair.stage == stage
    ):
        measure = "" if kappa is None else f" (Cohen's kappa {kappa:.2f})"
        sentences.append(f"{' and '.join(names)} agreed on {agreed:,} of {records:,}{measure}.")
    conflicts = np.intersect1d(seen.conflicts(stage, settled=True), among).tolist()
    sentences += _near_agreements(seen, stage, among)
    settlers = [by for number in conflicts if (by := seen.stages[stage].settlement(number).by)]
    if settlers:
        sentences.append(
            f"{_listed(sorted(set(settlers)))} settled {counted(len(settlers), 'disagreement')}."
        )
    if len(settlers) < len(conflicts):
        sentences.append(f"Still to be settled: {counted(len(conflicts) - len(settlers), 'disagreement')}.")
    return sentences


def _near_agreements(seen: Seen, stage: str, among: Array) -> list[str]:
    """Why the count of conflicts is not what the counts of agreement leave."""
    votes = seen.stages[stage]
    given = np.stack([codes[among] for codes in votes.votes.values()])
    in_conflict = votes.said[among] == Code.CONFLICT
    if stage == ABSTRACT:
        count = (~in_conflict & (given == Code.INCLUDE).any(0) & (given == Code.MAYBE).any(0)).sum()
        says = "Include against maybe counted as no conflict"
    else:
        count = (in_conflict & ~(was_read(given) & (given != Code.EXCLUDE)).any(0)).sum()
        says = "Two different reasons for an exclusion counted as a disagreement"
    return [f"{says} ({counted(int(count), _WORDING[stage][0])})."] if count else []


def _withheld(seen: Seen) -> list[str]:
    if not seen.withheld:
        return []
    return [
        f"This account is not the whole team's: {seen.reviewer} is blind to the others' votes on "
        f"{counted(seen.withheld, 'record')}, and those are left out."
    ]


def _times_read(seen: Seen, stage: str, among: Array) -> Array:
    return np.sum([was_assessed(codes[among]) for codes in seen.stages[stage].votes.values()], axis=0)


def _date(iso: str) -> str:
    year, *rest = map(int, iso.split("-"))
    month = f"{datetime.date(year, rest[0], 1):%B} " if rest else ""
    return f"{rest[1]} {month}{year}" if len(rest) > 1 else f"{month}{year}"


def _listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
