"""Colours that colour-blind readers can tell apart. Shapes and lightness repeat what they say, for grey."""

# Okabe and Ito's, with Tol's indigo for their black. Yellow is last, as it is faint in a line.
DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#f0e442")
SHAPES = ("o", "s", "D", "^", "v", "p")
# From ColorBrewer (Brewer and Harrower): blue to red, and green to blue after a grey for none.
DIVERGING = ("#0571b0", "#67a9cf", "#c8c8c8", "#ef8a62", "#ca0020")
RISING = ("#d4d4d4", "#a1dab4", "#41b6c4", "#2c7fb8", "#253494")
INK, QUIET, FAINT = "#111111", "#555555", "#d9d9d9"
