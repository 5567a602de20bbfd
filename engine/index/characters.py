"""What can lie between two words, and how a word can be capitalised."""

# Gaps, from weakest to strongest. Where several characters lie between two words the strongest counts.
HYPHEN = 0  # nothing but a hyphen or a prime: "HIV-1", "5'-AMP"
SPACE = 1
SLASH = 2
CLOSE = 3
OPEN = 4  # a phrase crosses any gap up to this one
COMMA = 5
SYMBOL = 6
STOP = 7  # the end of a clause, or the start of a text

# Case shapes. A word with digits has the shape of its letters: "CD4" is UPPER, "p53" is LOWER.
LOWER, CAPITALISED, UPPER, MIXED, NUMBER = range(5)
UNSPACED = 5  # one character of a script that has no spaces
