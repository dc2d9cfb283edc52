"""Right-to-left names in left-to-right sentences.

Left alone, a Hebrew or Arabic name draws the figures after it into its own direction: 39–41 shows as 41–39.
"""

import re

_RTL = r"\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_LETTER = re.compile(f"[{_RTL}]")
_INSIDE_A_NAME = r"""[0-9_ /\u200c\u200d-]|['".](?! )"""
_NAME = rf"[{_RTL}](?:(?:{_INSIDE_A_NAME})*[{_RTL}])*(?:_?[0-9]+)?"
_QUOTED_OR_NAME = re.compile(rf"(?<=“)[{_RTL}][^”]*(?=”)|{_NAME}")
# Signs that the report has put words or figures of its own beside the user's.
_OUR_OWN = re.compile(r"[A-Za-z=≠<>≤≥≈−–·→\xa0“]|\([+0-9]|^[ ,;:]|[ ,;:]$")
# An embedding and a left-to-right mark. Unlike isolates and <bdi>, these work in SVG, print and Excel alike.
_START, _END = "\u202b", "\u202c\u200e"


def is_mixed(text: str) -> bool:
    """Whether right-to-left names stand among the report's own words or figures."""
    return bool(_LETTER.search(text) and _OUR_OWN.search(text))


def isolated(text: str) -> str:
    """With invisible marks that keep each right-to-left name apart from what surrounds it."""
    if not _LETTER.search(text) or _START in text:
        return text
    if is_mixed(text):
        return _QUOTED_OR_NAME.sub(rf"{_START}\g<0>{_END}", text)
    return f"{_START}{text}{_END}"
