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

UNSPACED_BLOCKS = (
    (0x0E00, 0x0F00),  # Thai, Lao
    (0x1000, 0x10A0),  # Myanmar
    (0x1780, 0x1800),  # Khmer
    (0x3005, 0x3008),  # Han
    (0x3400, 0x4DC0),
    (0x4E00, 0xA000),
    (0xF900, 0xFB00),
)
