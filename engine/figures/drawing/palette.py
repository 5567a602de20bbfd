"""Colours that colour-blind readers can tell apart. Shapes and lightness repeat what they say, for grey."""

# Okabe and Ito's, with Tol's indigo for their black. Yellow is last, as it is faint in a line.
DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#f0e442")
SHAPES = ("o", "s", "D", "^", "v", "p")
# From ColorBrewer (Brewer and Harrower): blue to red, and yellow to blue after a grey for none.
DIVERGING = ("#0571b0", "#92c5de", "#e4e4e4", "#f4a582", "#ca0020")
RISING = ("#e4e4e4", "#c7e9b4", "#7fcdbb", "#1d91c0", "#253494")
INK, QUIET, FAINT = "#111111", "#555555", "#d9d9d9"
