"""The review at one moment: the log's events, folded over the records."""

from dataclasses import dataclass, field

from engine.corpus.corpus import Corpus
from engine.review.decisions import checked_name
from engine.review.events import Said, Sampled, Searched, Setting
from engine.review.ledger import Ledger
from engine.review.seen import Seen
from engine.store.log import Log

KINDS = (Said, Setting, Sampled, Searched)


@dataclass(frozen=True, eq=False)
class Review:
    """It holds everybody's votes. Verbs take it; whatever shows something takes `seen_by`."""

    ledger: Ledger
    log: Log
    _seen: dict[tuple[str, bool], Seen] = field(default_factory=dict)

    @property
    def corpus(self) -> Corpus:
        return self.ledger.corpus

    def seen_by(self, reviewer: str, team: bool = False) -> Seen:
        """`team` is for when the person has asked for everybody's decisions."""
        if (reviewer, team) not in self._seen:
            self._seen[reviewer, team] = Seen(self.ledger, self.log, checked_name(reviewer), team)
        return self._seen[reviewer, team]


def review_of(corpus: Corpus, log: Log) -> Review:
    """If the records are as they were the last time, only the events since then are folded in."""

    def fold() -> Review:
        last = corpus.cache.latest("review")
        if last and last.corpus.revision == corpus.revision and last.log.revision <= log.revision:
            return Review(last.ledger.after(log.changes(last.log, Said)), log)
        return Review(Ledger(corpus).after([(entry, True) for entry in log.of(Said)]), log)

    return corpus.cache.value("review", (corpus.revision, log.version(*KINDS)), fold)
