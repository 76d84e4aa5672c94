"""What a post's declared language means for normalizing it."""

import re
from functools import lru_cache

_ENGLISH = ("en", "eng", "english")
_NO_LANGUAGE = ("", "und", "zxx", "art", "qam", "qct", "qht", "qme", "qst")
# What language detectors and hand-kept tables write instead.
_UNKNOWN = ("un", "unk", "unknown", "undefined", "undetermined", "none", "null")


@lru_cache(maxsize=512)
def is_other_language(lang: str | float | None) -> bool:
    """False for English of any region (`en-GB`), X's codes for no language, None and pandas' NaN and NA."""
    if not isinstance(lang, str):
        if str(lang) in ("None", "nan", "<NA>"):
            return False
        raise TypeError("a language is a str")
    primary = re.split(r"[-_,;\s]", lang.strip().lower(), maxsplit=1)[0]
    return primary not in _ENGLISH + _NO_LANGUAGE + _UNKNOWN
