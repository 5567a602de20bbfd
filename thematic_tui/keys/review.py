"""The keys of screening, and of settling conflicts."""

from functools import partial

from thematic_tui.keys.model import Key

_decide = partial(Key, "review", group="Deciding")
_move = partial(Key, "review", group="Moving")
_more = partial(Key, "review", group="The review")
_text = partial(Key, "review", group="Full texts")
_settle = partial(Key, "conflicts", group="Settling")

KEYS = [
    _decide("decide('include')", "y", "include", "Include the record", shown=True),
    _decide("decide('exclude')", "n", "exclude", "Exclude the record", shown=True),
    _decide("decide('maybe')", "m", "maybe", "Keep the record for the full text, with a doubt", shown=True),
    _move("skip", "s,right", "skip", "Leave the record for later", shown=True),
    _decide("undo", "u", "undo", "Take back your last step, and return to its record", shown=True),
    _more("criteria", "c", "criteria", "Read the criteria and the rest of the protocol", shown=True),
    _move("stage", "f", "stage", "Switch between title and abstract, and full text", shown=True),
    _move("order", "l", "learn", "Switch between theme order and likely includes first", shown=True),
    _more("progress", "p", "progress", "See the recall curve, and when to stop", shown=True),
    _decide("decide('duplicate')", "d", "duplicate", "Mark the record as a duplicate", shown=True),
    _decide("note", "a", "note", "Write a note on the record", shown=True),
    _decide("tag", "t", "tag", "Tag the record", shown=True),
    *(_decide(f"reason({n})", str(n), "reason", f"Exclude with reason {n}") for n in range(1, 10)),
    _decide("choose_reason", "N", "reasons", "Exclude with a reason from the list, or edit the list"),
    _decide("clear", "backspace", "clear", "Take the decision off the record"),
    _decide("redo", "U,ctrl+r", "redo", "Put back what you undid"),
    _decide("bulk", "x", "bulk", "Exclude the whole theme as off topic, unread"),
    _move("previous", "left,b", "previous", "Go to the record before"),
    _move("list", "v", "list", "List the records with their decisions, and go to one"),
    _move(
        "second_votes",
        "W",
        "second votes",
        "Screen the abstracts that wait for your second vote, or all again",
    ),
    _text("decide('not-retrieved')", "0", "not retrieved", "Say that the full text could not be had"),
    _text("open_text", "i", "link", "Copy the link to the full text, or the path of its file"),
    _text("attach", "A", "attach", "Attach a file to the record, or match a folder of them"),
    _text("link", "L", "study", "Link the report to another of the same study"),
    _text("team_texts", "T", "team's", "Add the full texts that only others passed"),
    _more("protocol", "P", "protocol", "Change the criteria, the words and the votes needed"),
    _more("searches", "S", "searches", "Give a source its database, date and strategy"),
    _more("account", "M", "methods", "Read the methods text, with the counts so far"),
    _more("words", "w", "words", "Choose your own words to mark"),
    _more("focus(-1)", "[", "focus", "Mark the labels of the previous focus"),
    _more("focus(1)", "]", "focus", "Mark the labels of the next focus"),
    _more("reviewer", "R", "reviewer", "Say who is reviewing"),
    _more("conflicts", "C", "conflicts", "Settle the records on which reviewers differ"),
    _more("export", "e", "export", "Export records, decisions or the report", shown=True),
    _settle("settle('include')", "y", "include", "Settle the record as included", shown=True),
    _settle("settle('exclude')", "n", "exclude", "Settle the record as excluded", shown=True),
    _settle("settle('maybe')", "m", "maybe", "Settle the record as a maybe", shown=True),
    _settle("settle('duplicate')", "d", "duplicate", "Settle the record as a duplicate", shown=True),
    _settle("settle('not-retrieved')", "0", "not retrieved", "Settle the full text as not retrieved"),
    _settle("undo", "u", "undo", "Take back your last step", shown=True),
    Key("stopping", "sample", "s", "sample", "Screen a random sample of the unread", True, "When to stop"),
    Key("stopping", "draw", "S", "new sample", "Draw a new sample", True, "When to stop"),
]
