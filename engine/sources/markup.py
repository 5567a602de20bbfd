"""HTML, JATS and LaTeX within a field, made into text. What only looks like markup, as `p < 0.05`, stays."""

import re
import unicodedata
from functools import cache
from html import unescape
from html.entities import html5

_INLINE = re.compile(
    "[abiu]|em|strong|span|font|small|big|tt|code|cite|italic|bold|underline|sub|sup|inf|scp?|monospace|xref|uri|"
    "ext-link|(?:named|styled)-content|(?:inline-)?formula|tex(?:-math)?|alternatives|math|m(?:[ion]|row|su[bp]|text)"
)
_BLOCK = re.compile(
    "p|[bh]r|div|h[1-6]|[uo]l|li|table|tbody|thead|t[rdh]|blockquote|sec|section|title|label|list|list-item|"
    "abstract|abstracttext|(?:simple-)?para|section-title|abstract-sec|html|body"
)
_UNPAIRED = ("p", "br", "hr", "li")
_TAG = re.compile(
    r"""<(?P<end>/)?(?P<space>[a-z][a-z\d]{0,9}:)?(?P<name>[a-z][a-z\d-]{0,30})
    (?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*+\s*(?P<empty>/)?>""",
    re.I | re.X,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|([A-Za-z][A-Za-z\d]{1,30}));")
_ESCAPINGS = 3  # some services escape what was escaped already
_BREAKS = re.compile(r" ?\0[\s\0]*")

_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
# What pylatexenc lacks, or reads otherwise than a title means it.
_SYMBOLS = {
    **dict.fromkeys(("it", "em", "bf", "rm", "sc", "tt", "sf", "cal", "left", "right", "relax"), ""),
    **{"textless": "<", "textgreater": ">", "lt": "<", "gt": ">", "textbar": "|", "textunderscore": "_"},
    **{"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textquotedbl": '"'},
    **{"textbraceleft": "{", "textbraceright": "}", "circ": "°", "sim": "~", "textmu": "μ", "par": " "},
    **{"LaTeX": "LaTeX", "TeX": "TeX", "today": "today", "S": "§"},
}
_LATEX = re.compile(
    r"""\\(?P<accent>[`'^~=."]|[urHvdck](?![a-zA-Z]))\s*\{?\\?(?P<letter>[a-zA-Z])
      | \\(?P<escaped>[&%$\#_{}\ ]) | \\(?P<command>[a-zA-Z]+)(?P<argument>\{(?!\}))? | (?P<space>\\[,;:\\])
      | \$(?P<formula>[\\^_{<>][^$]{0,200}|(?=\S)[^$]{0,100}[\\^_][^$]{0,100}(?<=\S)|[a-zA-Z])\$ | [{}]""",
    re.X,
)
_FORMULA = re.compile(r"\$(?=[^\s$])[^$\n]{0,100}\\[a-zA-Z][a-z][^$\n]{0,100}(?<=\S)\$")


def without_markup(text: str) -> str:
    """Outside BibTeX, LaTeX is known by its dollar signs."""
    if "&" in text:
        for _ in range(_ESCAPINGS):
            text, count = _ENTITY.subn(_entity, text)
            if not count:
                break
    if "<" in text and ">" in text:
        text = _without_tags(text)
    if "\\" in text and "$" in text:
        text = _FORMULA.sub(_formula, text)
    return text


def _formula(found: re.Match[str]) -> str:
    plain = from_latex(found[0])
    return found[0] if "\\" in plain else plain


def _entity(found: re.Match[str]) -> str:
    return html5.get(f"{found[1]};", found[0]) if found[1] else unescape(found[0])


def _without_tags(text: str) -> str:
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["end"]}

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        is_block = bool(_BLOCK.fullmatch(name))
        is_known = is_block or bool(_INLINE.fullmatch(name))
        if tag["space"]:
            is_markup = is_known or name in closed or tag["empty"]
        else:
            is_markup = is_known and (name in closed or name in _UNPAIRED or tag["empty"])
        if not is_markup:
            return tag[0]
        return "\0" if is_block else ""

    plain = _TAG.sub(replacement, text)
    return _BREAKS.sub(" ", plain).strip() if plain != text else text


def from_latex(latex: str) -> str:
    """Accents and symbols as characters. A % or a $ stays: exporters often leave them unescaped."""
    has_marks = "\\" in latex or "{" in latex or "}" in latex or "$" in latex
    return _LATEX.sub(_character, latex) if has_marks else latex


def _character(found: re.Match[str]) -> str:
    if found["accent"]:
        return unicodedata.normalize("NFC", found["letter"] + _ACCENTS[found["accent"]])
    if found["formula"]:
        return from_latex(re.sub(r"(?<!\\)[_^]", "", found["formula"]))
    if found["space"]:
        return " "
    if not found["command"]:
        return found["escaped"] or ""
    name = found["command"]
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    return _symbol(name) or ("" if found["argument"] else found[0])


@cache
def _symbol(command: str) -> str:
    from pylatexenc.latex2text import get_default_latex_context_db

    known = get_default_latex_context_db()
    for name in (command, command.removeprefix("text"), command.removeprefix("up")):
        text = getattr(known.get_macro_spec(name), "simplify_repl", None)
        if isinstance(text, str) and "%" not in text:  # that marks a template for arguments
            return text
    return ""
