"""The explorer's keys, and those of the screen that says why a record is in a theme."""

from functools import partial

from thematic_tui.keys.model import Key

_look = partial(Key, "explorer", group="Looking around")
_label = partial(Key, "explorer", group="Terms and labels")
_seed = partial(Key, "explorer", group="Growing a theme of your own")
_find = partial(Key, "explorer", group="Searching and selecting")
_curate = partial(Key, "explorer", group="Curating")
_hand_on = partial(Key, "explorer", group="Reviewing and handing on")

KEYS = [
    _seed("seed", "s", "seed", "Grow a theme from the record or term under the cursor, or the marked", True),
    _look("map", "V", "map", "Switch between the map of the themes and their list", True),
    _label("previous_focus", "[", "focus", "Relabel every row under the previous focus", True),
    _label("next_focus", "]", "focus", "Relabel every row under the next focus: drugs, symptoms…", True),
    _find("find_records", "f", "find", "Search the records' full text", True),
    _hand_on("screen_all", "R", "screen all", "Screen all the records, or those that wait for you", True),
    _hand_on("review", "r", "review", "Screen these records: include, exclude or maybe", True),
    _hand_on("export", "e", "export", "Write these records, the tables or a report to a file", True),
    _look("pane(1)", "1", "levels", "Go to the levels"),
    _look("pane(2)", "2", "themes", "Go to the themes"),
    _look("pane(3)", "3", "terms", "Go to the terms"),
    _look("pane(4)", "4", "documents", "Go to the documents"),
    _look("right", "right", "expand", "Show a row's themes or sub-themes; in the reader, the next record"),
    _look("left", "left", "fold", "Fold them away; in the reader, the previous record"),
    _look("zoom", "z", "zoom", "Give this pane the whole screen, or put it back", True),
    _look("why", "w", "why", "Show why this record is in the theme, and its other themes", True),
    _look("trend", "Y", "chart", "Chart the theme, or the marked ones, over time"),
    _look("card", "i", "card", "Show the theme's card: size, trend, labels and key sentences", True),
    _label("raw_terms", "t", "raw terms", "Switch between folded terms and the paper's raw table"),
    _label("labels", "l", "labels", "Switch between the terms and the focus's labels"),
    _label("differences", "d", "differences", "Show what a cluster's themes share, and how they differ"),
    _label("themes_with", "T", "themes with", "List the themes that go with this term or label"),
    _label("compare", "x", "compare", "Show how two marked themes, labels or terms differ"),
    _label("matrix", "v", "at a glance", "See the rows against every focus, or as a heat map", True),
    _seed("seed_from", "S", "seed from", "Grow a theme from a PMID, a DOI, pasted text or a few terms"),
    _seed("newest", "m", "my themes", "Go to the newest of My themes", True),
    _seed("keep", "K", "keep", "Keep an alternative or a selection in My themes"),
    _seed("widen", "plus,equals_sign", "widen", "Widen the theme"),
    _seed("narrow", "minus", "narrow", "Narrow the theme"),
    _seed("pin", "p", "pin", "Pin the term under the cursor, or one that you type; again, free it"),
    _seed("ban", "b", "ban", "Ban the term under the cursor, or one that you type"),
    _seed("lock_in", "L", "lock in", "Lock this record into the theme; again, free it"),
    _seed("lock_out", "X", "lock out", "Lock this record out of the theme; again, free it"),
    _seed("changes", "C", "changes", "List what came and went in the last steering step"),
    _find("find_themes", "F", "find themes", "Search the themes by their terms, with AND, OR and NOT"),
    _find("years", "y", "years", "Select those of these records that lie in a range of years"),
    _find("analyse", "a", "analyse", "Find the themes of these records alone; Esc comes back", True),
    _curate("rename", "n", "rename", "Rename the theme"),
    _curate("annotate", "N", "note", "Write a note on the theme"),
    _curate("star", "asterisk", "star", "Star the theme, or take its star off"),
    _curate("hide", "h", "hide", "Hide the theme, or bring it back"),
    _curate("show_hidden", "H", "show hidden", "List hidden themes too, or stop listing them"),
    _curate("merge", "M", "merge", "Merge the marked themes"),
    _curate("delete", "delete", "delete", "Delete one of My themes"),
    _curate("undo", "u", "undo", "Undo the last edit, seed or steering step"),
    _curate("redo", "U,ctrl+r", "redo", "Redo it"),
    _curate("builds", "B", "builds", "Rebuild, resume, add records, see what changed, or restore a build"),
    _curate("ignore", "I", "ignore", "Name words that the project ignores, and build again"),
    _curate("duplicates", "D", "duplicates", "Settle the records that may be duplicates"),
    _hand_on("copy", "c", "copy", "Copy ids, terms, a record or a search strategy, or save it as a file"),
    _hand_on("pubmed_query", "Q", "strategy", "Make a PubMed or Ovid strategy that finds these records"),
    Key("copy", "copy", "c", "copy", "Copy the text to the clipboard", True),
    Key("copy", "save", "s", "save as a file", "Save the text as a file", True),
    Key("strategy", "syntax", "x", "PubMed or Ovid", "Write it for the other database", True),
    Key("strategy", "recall", "r", "recall", "Set the share of the records that it aims to find", True),
]
