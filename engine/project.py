"""A project's verbs, which the screen, the commands and Python all call.

Each imports what it needs when it is called, so that browsing never pays for SciPy, numba or scikit-learn.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from engine.arrays import Numbers
from engine.catalog import curating, edits
from engine.catalog.catalog import Catalog
from engine.catalog.naming import MINE, level_name
from engine.corpus import joins
from engine.errors import BusyError, CancelledError, NotFoundError
from engine.jobs import Job, seldom_collecting
from engine.levels.model import KMEANS
from engine.records import Headline, Record
from engine.snapshot import Snapshot
from engine.store.folder import FORMAT, Folder, is_project, stored_format
from engine.store.log import Entry, Event
from engine.themes.model import Theme
from engine.writer import Writer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from engine.corpus.fetching import Plan
    from engine.corpus.staging import Supply
    from engine.labels.model import Label
    from engine.results import GrowthResult, ThemeResult
    from engine.settings import Settings
    from engine.sources.report import Report
    from engine.themes.growing.recipe import Growth
    from engine.themes.matrices import ThemeArrays

Ids = str | int | Headline | Iterable[str | int | Headline]  # one or several; a PMID may be a number
File = str | PathLike[str]
_STEPS = (*edits.STEPS, *joins.JUDGEMENTS)


class Project:
    """A collection of records, its themes, and the work done on it. Get one from `Project.open`."""

    def __init__(self, folder: Folder, reviewer: str | None = None) -> None:
        self.folder, self._writer = folder, Writer(folder, reviewer)

    @classmethod
    def open(
        cls, path: File, *, create: bool = False, reviewer: str | None = None, read_only: bool = False
    ) -> Self:
        """Open a project folder.

        Args:
            path: The folder.
            create: Make it, if it is not there.
            reviewer: Whose work this is. By default THEMATIC_REVIEWER, the name last given, or the login.
            read_only: Change nothing, and leave a project of an earlier format in that format.
        """
        path = Path(path)
        if (is_new := create and not is_project(path)) or stored_format(path) < FORMAT:
            from engine import migration

            if not is_new:
                return cls(migration.upgraded(path, read_only=read_only), reviewer)
            migration.create(path)
        return cls(Folder(path, read_only=read_only), reviewer)

    def close(self) -> None:
        """Let go of the project's files. All work is on disk already."""
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        records, themes = len(self.snapshot.corpus), len(self.snapshot.catalog.summaries())
        return f"<Project {self.folder.path}: {records:,} records, {themes:,} themes>"

    # Records

    def add(
        self,
        *sources: Any,
        columns: Mapping[str, str] | None = None,
        job: Job | None = None,
        threads: int | None = None,
        scheduler: str | None = None,
    ) -> Report:
        """Import records. If one source cannot be read, none is added. New records join any themes.

        Args:
            sources: Paths of files or folders, `Record`s, lists of either or of dicts, or data frames.
            columns: The column that holds a field, such as `{"abstract": "answer"}`, where that is unclear.
            job: Hears of progress, and can cancel. A long import of files resumes.
            threads: The cores that read. By default, every core allowed.
            scheduler: The address of a Dask scheduler, whose workers then read a file each.
        """
        from engine.corpus.supplies import supplies_of

        supplies, job = supplies_of(sources, columns), job or Job()
        if not scheduler:
            return self._take(supplies, job, threads=threads)
        from engine.themes.cluster import Cluster

        with closing(Cluster(scheduler, job)) as cluster:
            return self._take(supplies, job, threads=threads, crew=cluster.crew(self.refresh().corpus))

    def add_texts(self, texts: Iterable[str], *, name: str = "texts", job: Job | None = None) -> Report:
        """Import plain texts, each as a record.

        Args:
            texts: The texts.
            name: What the list of sources calls them.
            job: Hears of progress, and can cancel.
        """
        from engine.sources.given import GivenRecords

        given = [texts] if isinstance(texts, str) else texts
        return self._take([GivenRecords((Record(abstract=text) for text in given), name)], job or Job())

    def fetch(
        self,
        query: str | None = None,
        *,
        pmids: Sequence[int | str] | File | None = None,
        url: str | None = None,
        email: str | None = None,
        on_plan: Callable[[Plan], object] | None = None,
        job: Job | None = None,
    ) -> Report:
        """Add or refresh records from PubMed. A fetch that was stopped goes on where it was.

        Args:
            query: A PubMed query.
            pmids: In place of a query, PMIDs or a file that has them.
            url: The E-utilities' address.
            email: Where NCBI can reach you.
            on_plan: Hears how PubMed read the query, before the download.
            job: Hears of progress, and can cancel.
        """
        from engine.corpus import fetching

        corpus, job = self.refresh().corpus, job or Job()
        service = fetching.service_from_environment(url, email)
        if pmids is None:
            download = fetching.by_query(corpus, query or "", service, job, on_plan)
        else:
            download = fetching.by_pmids(corpus, pmids, service, job)
        report = self._take([download], job, **download.facts)
        download.discard()
        return report

    def remove_source(self, number: int) -> int:
        """Take out the import of this `number`, and return how many records went. Work on them is kept."""
        return -self._set_removed(number, True)

    def restore_source(self, number: int) -> int:
        """Put back the import of this `number`, and return how many records came back."""
        return self._set_removed(number, False)

    def mark_seen(self) -> None:
        """No record is new any longer."""
        from engine.corpus.importing import mark_seen

        mark_seen(self.folder)
        self._writer.catch_up()

    def join(self, one: str, other: str) -> str:
        """Make the records of the ids `one` and `other` one record, and return its id."""
        after = self._judge(lambda now: joins.join(now.corpus, *self._numbers([one, other]).tolist()))
        return after.corpus.get(after.corpus.number_of(one)).id

    def join_all(self, pairs: Iterable[Sequence[str]]) -> list[str]:
        """Join `pairs` of ids as one step, unless their PMIDs or DOIs differ. Returns the ids that went."""
        before = self.refresh().corpus
        numbers = self._numbers([name for pair in pairs for name in pair]).reshape(-1, 2)
        event = joins.join_all(before, numbers.tolist())
        after = self._judge(lambda _: event if event.pairs else None).corpus
        return before.ids(np.unique(numbers[~after.live[numbers]]))

    def set_apart(self, one: str, other: str) -> None:
        """Say that the records of the ids `one` and `other` are two papers."""
        self._judge(lambda now: joins.set_apart(now.corpus, *self._numbers([one, other]).tolist()))

    def split(self, record: str, row: int | None = None) -> str:
        """Part a `row` from a joined `record`, by default the last to join, and return the id that it has."""
        before = self.refresh().corpus
        event = joins.split(before, before.number_of(record), row)
        after = self._judge(lambda _: event).corpus
        return after.ids(after.resolve(event.pairs[0]))[1]

    def search(self, query: str | None = None, **filters: Any) -> list[Headline]:
        """Records by full text, best first.

        Args:
            query: Words, "phrases", prefix*, AND, OR and NOT.
            filters: `theme`, `core`, `past_cutoff`, `years`, `journal`, `publication_type`, `new` and `top`.
        """
        now, chosen = self.refresh(), filters if query is None else {**filters, "match": query}
        return now.corpus.headlines(now.select(**chosen))

    def record(self, record: str | int) -> Record:
        """The `record` that has this id, PMID or DOI."""
        corpus = self.refresh().corpus
        return corpus.get(corpus.number_of(str(record)))

    # Themes

    def build(
        self,
        preset: str | Settings = "default",
        *,
        threads: int | None = None,
        scheduler: str | None = None,
        job: Job | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Find the themes, and return the counts and times.

        Args:
            preset: "default", "paper", or a `Settings`.
            threads: By default, every core allowed.
            scheduler: The address of a Dask scheduler.
            job: Hears of progress, and can cancel. A long build keeps its themes so far, and resumes.
            settings: Any field of `Settings`, such as `themes=50`.
        """
        from engine.catalog import building

        chosen, job = self._settings(preset).changed(settings), job or Job()
        with self._building() as catalog:
            report = building.build(catalog, chosen, job, threads, scheduler)
        self._absorb(job)
        return report

    def rebuild(self, job: Job | None = None) -> dict[str, Any]:
        """Build again with the current build's settings. `job` hears of progress, and can cancel."""
        from engine.settings import stored_settings

        return self.build(stored_settings(self.refresh().catalog.settings), job=job)

    def analyse(
        self, documents: Ids, name: str, preset: str | Settings | None = None, job: Job | None = None
    ) -> str:
        """Find the themes of some records as a collection of their own, and return its id, such as "S1".

        Args:
            documents: Their ids.
            name: What to call the selection.
            preset: As for `build`. By default, the current build's settings.
            job: Hears of progress, and can cancel.
        """
        from engine.catalog import building
        from engine.settings import stored_settings

        catalog, job = self.refresh().catalog, job or Job()
        as_built = stored_settings(catalog.settings).changed({"themes": 0})
        settings = self._settings(preset) if preset else as_built
        selection = building.analyse(catalog, self._numbers(documents), name, settings, job)
        building.prepare(catalog.selection(selection), job)
        return selection

    def kmeans(self, k: int | None = None, *, within: str = "", job: Job | None = None) -> None:
        """Add the k-means level, in place of any that there is.

        Args:
            k: How many clusters. By default, as many as the Overview has.
            within: The id of an analysed selection, in place of the collection.
            job: Hears of progress, and can cancel.
        """
        from engine.catalog import building

        with self._building(within) as catalog:
            building.add_kmeans(catalog, k, job or Job())
        building.prepare(self._catalog(within), job or Job())

    def restore_build(self, number: int, job: Job | None = None) -> None:
        """Make the kept build of this `number` current. Later records join its themes, as `job` hears."""
        with self._building() as catalog:
            catalog.store.restore(number)
        self._absorb(job or Job())

    def themes(
        self, level: str | int = "1", *, match: str | None = None, within: str = ""
    ) -> list[ThemeResult]:
        """A level's themes or clusters, most important first.

        Args:
            level: "overview", 1 to 6, "k-means" or "mine".
            match: A query that their terms must meet. The best then come first.
            within: The id of an analysed selection, in place of the collection.
        """
        if (level := level_name(level)) != MINE:
            self._catalog(within).require_built()
        if level == KMEANS and not self._catalog(within).summaries(level):
            self.kmeans(within=within)
        catalog = self._catalog(within)
        rows = catalog.summaries(level)
        if match is not None:
            from engine.catalog import searching

            rows = [row for row, _ in searching.themes(catalog, match, level)]
        return _results(catalog, [catalog.theme(row.id) for row in rows])

    def theme(self, theme_id: str) -> ThemeResult:
        """The theme or cluster of this `theme_id`. "rest" is the records in none."""
        catalog = self._catalog()
        return _results(catalog, [catalog.theme(theme_id)])[0]

    def ids(self, theme: ThemeResult) -> list[str]:
        """Of a `theme`'s members, best first."""
        return list(theme.members)

    def arrays(self, level: str | int = "1") -> ThemeArrays:
        """A `level` as sparse matrices over records and over terms."""
        from engine.themes.matrices import theme_arrays

        catalog = self._catalog()
        themes = [catalog.theme(row.id) for row in catalog.summaries(str(level))]
        return theme_arrays(themes, catalog.corpus.numbers, catalog.corpus.ids(catalog.corpus.numbers))

    def table(
        self,
        of: Literal["themes", "terms", "members", "labels"] = "themes",
        level: str | int = "1",
        *,
        focus: str = "General",
        top: int = 20,
    ) -> Any:
        """A pandas data frame, or a list of dicts where pandas is not installed.

        Args:
            of: What each row is: one of the "themes", or one of a theme's "terms", "members" or "labels".
            level: As for `themes`.
            focus: For labels, the vocabulary or column.
            top: For labels, how many of each theme.
        """
        from engine.results import table_of

        return table_of(of, self.themes(level), lambda theme: self.labels(theme, focus, top))

    def labels(self, theme: str | ThemeResult, focus: str = "General", top: int = 20) -> list[Label]:
        """What sets a theme apart, in the words of one focus.

        Args:
            theme: A theme, or its id.
            focus: A vocabulary such as "Drugs", or a column.
            top: How many.
        """
        catalog = self._catalog()
        theme_id = theme if isinstance(theme, str) else theme.id
        members = catalog.theme(theme).members if isinstance(theme, str) else self._numbers(theme.members)
        return self.snapshot.labelling(catalog.owner(theme_id)).labels(members, focus, top)

    def compare(self, first: Ids, second: Ids, top: int = 10) -> Any:
        """A table of the themes, terms and labels in which two sets of records differ by more than chance.

        Args:
            first: One set: a query, a theme's id, a list of ids, or the results of a `search`.
            second: The other, likewise.
            top: How many differences of each kind.
        """
        from engine.catalog.comparing import chosen, compare
        from engine.results import table

        labelling = self.refresh().labelling()
        one, other = (
            chosen(labelling, each)[1] if isinstance(each, str) else self._numbers(each)
            for each in (first, second)
        )
        return table(*compare(labelling, one, other, top).table())

    def grow(
        self,
        documents: Ids = (),
        *,
        text: str = "",
        terms: Ids = (),
        soft: bool = False,
        preset: str = "default",
        save: bool = True,
    ) -> GrowthResult:
        """A new theme from any mix of seeds. It needs no build.

        Args:
            documents: Ids of records.
            text: Any text.
            terms: Words, phrases or headings.
            soft: Use the soft EM, which gives each member a probability.
            preset: "default" or "paper".
            save: Keep the best in My themes.
        """
        from engine.catalog.growing import grow
        from engine.settings import preset as named_preset
        from engine.themes.growing.recipe import Recipe

        recipe = Recipe(_listed(documents), text, _listed(terms), soft, named_preset(preset))
        return self._grown(grow(self._catalog(), recipe), save)

    def steer(self, theme_id: str, *, widen: int = 0, save: bool = True, **steps: Ids) -> GrowthResult:
        """Grow a theme again, with changes that add to its earlier ones.

        Args:
            theme_id: The theme.
            widen: How many steps wider, or if negative narrower.
            save: Keep the result in My themes.
            steps: `pin` and `ban` take terms, `lock_in` and `lock_out` ids, and `release` frees either.
        """
        from engine.catalog.growing import steer

        catalog, listed = self._catalog(), {step: _listed(given) for step, given in steps.items()}
        return self._grown(steer(catalog, catalog.theme(theme_id), None, widen, **listed), save)

    def edit(
        self,
        theme_id: str,
        *,
        name: str | None = None,
        note: str | None = None,
        starred: bool | None = None,
        hidden: bool | None = None,
    ) -> None:
        """Change a theme, as one step to undo. What is left as None stays.

        Args:
            theme_id: The theme.
            name: An empty one brings back the first.
            note: An empty one clears it.
            starred: It matters, and bulk exclusions spare its records.
            hidden: It is left out of lists.
        """
        fields = {"name": name, "note": note, "starred": starred, "hidden": hidden}
        self._writer.change(lambda now: curating.edit(now.catalog, theme_id, **fields))

    def move_edits(self, gone_id: str, theme_id: str) -> None:
        """Give the theme `theme_id` the edits of `gone_id`, which a rebuild lost."""
        self._writer.change(lambda now: curating.move_edits(now.catalog, gone_id, theme_id))

    def merge_themes(self, theme_ids: Sequence[str], name: str | None = None) -> str:
        """Make one of My themes of all the `theme_ids`, and return its id. Without a `name`, it finds one."""
        self.folder.require_writable()
        event = curating.merge(self._catalog(), theme_ids, name)
        return self.apply(event).catalog.edits.id_of_key[event.key]

    def delete(self, theme_id: str) -> None:
        """Take `theme_id` out of My themes. A merged theme falls back into its parts."""
        self._writer.change(lambda now: curating.delete(now.catalog, theme_id))

    def undo(self) -> str | None:
        """Take back your latest change to a theme, or join or split of records, and say what it was."""
        return self._step(lambda now: now.log.undo(now.reviewer, *_STEPS))

    def redo(self) -> str | None:
        """Put back what `undo` took back, and say what it was."""
        return self._step(lambda now: now.log.redo(now.reviewer, *_STEPS))

    # Reviewing, and handing on

    def review(self, documents: Ids, decision: str, reason: str = "", stage: str = "abstract") -> None:
        """Decide on records. It is on disk when this returns.

        Args:
            documents: Their ids.
            decision: "include", "exclude", "maybe", "duplicate", or "none" to take one away.
            reason: In words, or its number in the team's list.
            stage: "abstract" or "full-text".
        """
        from engine.review.deciding import remark

        def decided(now: Snapshot) -> Event:
            return remark(now.review, now.reviewer, self._numbers(documents), decision, reason, stage)

        self._writer.change(decided)

    def merge(self, copy: File, *, name: str | None = None) -> Any:
        """Take in the work that only another copy of the project has. Doing it twice changes nothing.

        Args:
            copy: Its folder, which is not changed.
            name: A name for that copy's one reviewer, where two people have the same.
        """
        from engine.review.full_texts import copy_files
        from engine.review.merging import incoming

        with Project.open(copy, read_only=True) as other:
            now = self._writer.catch_up()
            entries, summary = incoming(now.corpus, now.log, other.snapshot.log, name)
            self.folder.require_writable()
            copy_files(other.folder.path, self.folder.path)
            self.adopt(entries)
        return summary

    def export(
        self, path: File, *, format: str | None = None, overwrite: bool = False, **filters: Any
    ) -> int:
        """Write records, a table or the report, and return how many records, rows or themes it has.

        Args:
            path: The file.
            format: By default, the file's ending tells.
            overwrite: Replace the file if it exists.
            filters: Those of `search`, and `match` for its query.
        """
        from engine.export import export

        now = self.refresh()
        return export(now, path, now.select(**filters) if filters else None, format, overwrite)

    def figure(
        self,
        kind: str,
        *,
        focus: str = "",
        rows: str = "",
        level: str | int | None = None,
        colour: str = "groups",
        width: float | None = None,
        team: bool = False,
        **filters: Any,
    ) -> Figure:
        """A matplotlib figure, to change or to save with its `savefig`.

        Args:
            kind: "map", "trends", "heatmap", "gap", "prisma" or "recall".
            focus: For the heat map and the gap map, the columns' focus.
            rows: For the gap map, the rows' focus.
            level: For trends and the heat map. By default the themes in `filters`, or else the Overview.
            colour: For the map: "groups", "growth", "screening", or any label.
            width: In millimetres.
            team: Draw the team's decisions in place of your own.
            filters: Those of `search`, and `match` for its query. Only those records are drawn.
        """
        from engine.catalog.selecting import name_of
        from engine.figures.brief import Brief
        from engine.figures.drawing import draw

        now = self.refresh()
        brief = Brief(
            now.catalog,
            now.review.seen_by(now.reviewer, team),
            numbers=now.select(**filters) if filters else None,
            name=name_of(now.catalog, **filters) if filters else "",
            themes=_listed(filters.get("theme") or ()),
            level=None if level is None else str(level),
            focus=focus,
            rows=rows,
            colour=colour,
            width=width,
        )
        return draw(kind, brief)

    def backup(self, path: File) -> None:
        """Write a consistent copy of the project to the new folder `path`."""
        from engine.store.backup import back_up

        back_up(self.folder, Path(path))

    def sign_in(self, name: str) -> None:
        """Work under this `name`, now and whenever this login opens this copy of the project."""
        self._writer.sign_in(name)

    @property
    def reviewer(self) -> str:
        """Whose work this is."""
        return self.snapshot.reviewer

    # For the screen and the commands, which read snapshots. These may change between releases.

    @property
    def snapshot(self) -> Snapshot:
        return self._writer.snapshot

    @property
    def named(self) -> bool:
        return self._writer.named

    def refresh(self) -> Snapshot:
        """Take in what other processes have done, unless that would mean waiting."""
        return self._writer.refresh()

    def apply(
        self, *events: Event, author: str | None = None, places: Mapping[str, Any] | None = None
    ) -> Snapshot:
        """Write all the `events`, as yours or an `author`'s, or none. `places` are remembered with them."""
        return self._writer.apply(events, author, places)

    def adopt(self, entries: Sequence[Entry[Any]]) -> Snapshot:
        """Add another copy's `entries` to the log."""
        return self._followed(lambda: self._writer.adopt(entries))

    def save(self, theme: Theme) -> Theme:
        """Keep a theme in My themes. While reviewers are blind, one made of your decisions is yours alone."""
        now = self.refresh()
        seeds = (
            theme.members
            if theme.kind == "selection"
            else now.corpus.resolve(theme.recipe.get("documents", []))
        )
        private = len(seeds) > 1 and now.seen.protocol.blind and bool(now.seen.codes()[seeds].all())
        event = curating.save(now.catalog, theme, private=private)
        catalog = self.apply(event).catalog
        return catalog.theme(catalog.edits.id_of_key[event.key])

    def remember(self, name: str, value: Any) -> None:
        """Keep a `value` that is no work, such as the cursor's place, under a `name`."""
        self._writer.remember(name, value)

    def recall(self, name: str) -> Any:
        """What was remembered under this `name`, or None."""
        return self.snapshot.log.places.get(name)

    # What follows what

    @seldom_collecting()
    def _take(self, supplies: Sequence[Supply], job: Job, **options: Any) -> Report:
        from engine.corpus.importing import take

        now = self._writer.catch_up()
        options["meanwhile"] = lambda: _load_builder(self.folder)
        report = take(self.folder, now.log, supplies, job, mark_new=now.catalog.built, **options)
        if not self._absorb(job):
            report.notes.append(
                "The records are in, but were stopped from joining the themes until next time."
            )
        return report

    def _set_removed(self, source: int, removed: bool) -> int:
        from engine.corpus.importing import set_removed

        before = self._writer.catch_up().corpus
        if source not in [known.number for known in before.all_sources]:
            raise NotFoundError(f"There is no source {source}.")
        set_removed(self.folder, source, removed)
        self._absorb(Job())
        return len(self.snapshot.corpus) - len(before)

    def _judge(self, decide: Callable[[Snapshot], Event | None]) -> Snapshot:
        return self._followed(lambda: self._writer.change(decide))

    def _step(self, decide: Callable[[Snapshot], Any]) -> str | None:
        step = decide(self._writer.catch_up())
        return self._followed(lambda: self.apply(step)).log.entry(step.event).event.says if step else None

    def _followed(self, change: Callable[[], Snapshot]) -> Snapshot:
        """A record that a change has parted from another then joins the themes."""
        before, after = self.snapshot.corpus, change().corpus
        if after is not before and not np.isin(after.numbers, before.numbers, kind="table").all():
            self._absorb(Job())
        return self.snapshot

    def _absorb(self, job: Job) -> bool:
        """Let new and changed records join the themes. If it is cancelled they stay in `rest`."""
        if not self._writer.catch_up().catalog.built:
            return True
        from engine.catalog import building

        try:
            with suppress(BusyError), self._building() as catalog:  # a running build does this when it ends
                if events := building.absorb(catalog, job):
                    self.apply(*events)
        except CancelledError:
            return False
        building.prepare(self.snapshot.catalog, job)
        return True

    @contextmanager
    def _building(self, within: str = "") -> Iterator[Catalog]:
        """Be the one builder, and publish whatever was stored."""
        try:
            with self._catalog(within).store.lock(), seldom_collecting():
                self._writer.catch_up()
                yield self._catalog(within)
        finally:
            self._writer.catch_up()

    def _catalog(self, within: str = "") -> Catalog:
        catalog = self.refresh().catalog
        return catalog.selection(within) if within else catalog

    def _numbers(self, documents: Ids) -> Numbers:
        ids, corpus = _listed(documents), self.refresh().corpus
        numbers = corpus.numbers_of(ids)
        for place in np.flatnonzero(numbers < 0)[:1]:
            corpus.number_of(ids[place])  # it says which is unknown
        return numbers

    def _grown(self, growth: Growth, save: bool) -> GrowthResult:
        from engine.results import GrowthResult

        themes = list(growth.themes)
        if save and growth.formed:
            themes[0] = self.save(themes[0])
        return GrowthResult(growth.formed, growth.reason, _results(self.snapshot.catalog, themes))

    def _settings(self, preset: str | Settings) -> Settings:
        """The words that the project ignores outlive a build."""
        from engine.settings import preset as named_preset

        if not isinstance(preset, str):
            return preset
        return named_preset(preset).changed({"ignored": self._catalog().settings.get("ignored", ())})


def _results(catalog: Catalog, themes: Sequence[Theme]) -> list[ThemeResult]:
    from engine.results import results

    return results(catalog, themes)


def _listed(ids: Ids) -> tuple[str, ...]:
    several = [ids] if isinstance(ids, str | Headline) or not isinstance(ids, Iterable) else ids
    return tuple(each.id if isinstance(each, Headline) else str(each) for each in several)


def _load_builder(folder: Folder) -> None:
    """After an import comes a build, or the records join the themes."""
    from engine.catalog import building

    building.warm_up(folder)
