"""Two copies of a project under any steps, held to a plain model of which paper each word was said of."""

import shutil
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from engine.project import Project
from engine.review import deciding

# Every file numbers its rows from 1. The surveys have no titles, and say some of the same things.
# The second search finds the aspirin paper again, and brings its abstract.
FILES = {
    "search1.csv": """id,title,abstract,authors,year,pmid,paper
1,Aspirin for stroke prevention,,Smith J,2001,11,aspirin
2,Soil microbes of the tundra,Frozen ground was sampled,Berg K,2003,,soil
3,Second report of the Lakeside study,Five more years,Jones K,2006,,lakeside
""",
    "search2.csv": """id,title,abstract,authors,year,pmid,paper
1,Heparin after hip surgery,Clots were fewer,Wu L,1999,,heparin
2,Aspirin for stroke prevention,A trial of aspirin,Smith J,2001,11,aspirin
""",
    "site1.csv": "id,text,paper\n1,The nurses were kind,kind\n2,Good,good-1\n",
    "site2.csv": "id,text,paper\n1,I was given the wrong drug,drug\n2,Good,good-2\n",
}
PAPERS = {name: [line.rpartition(",")[2] for line in text.splitlines()[1:]] for name, text in FILES.items()}
DECISIONS = ("include", "maybe", "exclude")  # where they meet in one record, the first holds


@dataclass(eq=False)
class Step:
    time: int
    author: str
    kind: str  # "join", "part", "decision" or "note"
    papers: tuple  # a pair, or all that the record held, with its first paper first
    value: str = ""


@dataclass
class Copy:
    project: Project
    author: str
    imports: list = field(default_factory=list)  # each one's file, and whether it stands
    steps: set = field(default_factory=set)
    undone: set = field(default_factory=set)

    def standing(self, *kinds):
        return sorted((s for s in self.steps - self.undone if s.kind in kinds), key=lambda step: step.time)

    def groups(self):
        """The papers of each record that has a standing row, in the order of their import."""
        known = list(dict.fromkeys(paper for name, _ in self.imports for paper in PAPERS[name]))
        group_of, parted = {paper: {paper} for paper in known}, []
        for step in reversed(self.standing("join", "part")):
            if set(step.papers) <= set(known):
                one, other = (group_of[paper] for paper in step.papers)
                if step.kind == "part" and one is not other:
                    parted.append(set(step.papers))
                elif step.kind == "join" and not any(pair <= one | other for pair in parted):
                    group_of |= dict.fromkeys(both := one | other, both)
        groups = dict.fromkeys(tuple(p for p in known if p in group_of[paper]) for paper in known)
        return [group for group in groups if self.present() & set(group)]

    def present(self):
        return {paper for name, stands in self.imports if stands for paper in PAPERS[name]}

    def expected(self):
        """For each record and author, the decision and the notes."""
        said = {}
        for step in self.standing("decision", "note"):
            for paper in step.papers:
                said.pop((step.author, step.kind, paper), None)
            said[step.author, step.kind, step.papers[0]] = step.value

        def of(group, author):
            decisions, notes = (
                {said[author, kind, paper] for paper in group if (author, kind, paper) in said}
                for kind in ("decision", "note")
            )
            return min(decisions, key=DECISIONS.index, default=""), notes

        return {frozenset(self.present() & set(g)): [of(g, name) for name in "AB"] for g in self.groups()}

    def numbers(self):
        """The record that holds each paper."""
        corpus = self.project.snapshot.corpus
        return {o.record.extra["paper"]: n for n in corpus.numbers.tolist() for o in corpus.origins(n)}

    def actual(self):
        numbers, review = self.numbers(), self.project.snapshot.review

        def of(number, author):
            said = review.seen_by(author).summary(number)
            verdict = said.verdicts.get("abstract")
            return verdict.decision if verdict else "", set(said.note.splitlines())

        return {
            frozenset(paper for paper in numbers if numbers[paper] == number): [of(number, n) for n in "AB"]
            for number in set(numbers.values())
        }

    def number(self, group):
        return self.numbers()[min(self.present() & set(group))]

    def id(self, group):
        return self.project.snapshot.corpus.ids([self.number(group)])[0]


sides, choices = st.integers(0, 1), st.integers(0, 99)


def pick(items, choice):
    return items[choice % len(items)]


class TwoCopies(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.clock = Path(tempfile.mkdtemp()), count()
        for name, text in FILES.items():
            (self.folder / name).write_text(text)
        first = Project.open(self.folder / "A", create=True, reviewer="A")
        first.add(self.folder / "search1.csv")
        first.backup(self.folder / "B")
        projects = first, Project.open(self.folder / "B", reviewer="B")
        self.copies = [Copy(each, each.reviewer, [["search1.csv", True]]) for each in projects]

    def did(self, copy, kind, papers, value=""):
        copy.steps.add(Step(next(self.clock), copy.author, kind, tuple(papers), value))

    @rule(side=sides, name=st.sampled_from(list(FILES)))
    def import_(self, side, name):
        self.copies[side].project.add(self.folder / name)
        self.copies[side].imports.append([name, True])

    @rule(side=sides, choice=choices)
    def remove_or_restore(self, side, choice):
        copy = self.copies[side]
        place = choice % len(copy.imports)
        stands = copy.imports[place][1] = not copy.imports[place][1]
        (copy.project.restore_source if stands else copy.project.remove_source)(place + 1)

    @rule(side=sides, first=choices, second=choices, kind=st.sampled_from(["join", "join", "part"]))
    def join_or_set_apart(self, side, first, second, kind):
        copy = self.copies[side]
        if (groups := copy.groups()) and (one := pick(groups, first)) != (other := pick(groups, second)):
            (copy.project.join if kind == "join" else copy.project.set_apart)(copy.id(one), copy.id(other))
            self.did(copy, kind, (one[0], other[0]))

    @rule(side=sides, choice=choices)
    def split(self, side, choice):
        copy = self.copies[side]
        if joined := [group for group in copy.groups() if len(copy.present() & set(group)) > 1]:
            group = pick(joined, choice)
            first, *others = copy.project.snapshot.corpus.origins(copy.number(group))
            leaving = [each for each in others if each.record.extra["paper"] != first.record.extra["paper"]][
                -1
            ]
            copy.project.split(copy.id(group), leaving.row)
            self.did(copy, "part", (each.record.extra["paper"] for each in (first, leaving)))

    @rule(side=sides, choice=choices, decision=st.sampled_from(DECISIONS))
    def decide(self, side, choice, decision):
        copy = self.copies[side]
        if groups := copy.groups():
            copy.project.review(copy.id(group := pick(groups, choice)), decision)
            self.did(copy, "decision", group, decision)

    @rule(side=sides, choice=choices)
    def note(self, side, choice):
        copy, text = self.copies[side], f"Note {next(self.clock)}"
        if groups := copy.groups():
            number, review = copy.number(group := pick(groups, choice)), copy.project.snapshot.review
            copy.project.apply(deciding.remark(review, copy.author, [number], note=text))
            self.did(copy, "note", group, text)

    @rule(side=sides, of_review=st.booleans())
    def undo(self, side, of_review):
        copy = self.copies[side]
        kinds = ("decision", "note") if of_review else ("join", "part")
        own = [step for step in copy.standing(*kinds) if step.author == copy.author]
        if of_review and (step := deciding.undo(copy.project.snapshot.review, copy.author)):
            copy.project.apply(step.event)
        assert bool(step if of_review else copy.project.undo()) == bool(own)
        copy.undone.update(own[-1:])

    @rule(side=sides)
    def rebuild_and_reopen(self, side):
        copy = self.copies[side]
        if copy.groups():
            copy.project.build(threads=1)
        copy.project.close()
        copy.project = Project.open(copy.project.folder.path, reviewer=copy.author)

    @rule(side=sides)
    def merge(self, side):
        copy, other = self.copies[side], self.copies[1 - side]
        copy.project.merge(other.project.folder.path)
        copy.steps |= other.steps
        copy.undone |= other.undone

    @invariant()
    def every_decision_and_note_is_with_its_paper(self):
        for copy in self.copies:
            assert copy.actual() == copy.expected()

    def teardown(self):
        """Once both have every file, merging either way gives the same state."""
        try:
            for side in (0, 1):
                self.merge(side)
                for name in FILES:
                    self.import_(side, name)
            assert self.copies[0].actual() == self.copies[1].actual() == self.copies[0].expected()
        finally:
            shutil.rmtree(self.folder)


TestTwoCopies = TwoCopies.TestCase
TestTwoCopies.settings = settings(max_examples=40, stateful_step_count=30)
