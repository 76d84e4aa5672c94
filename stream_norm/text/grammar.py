"""The patterns of each kind of token. None reaches across whitespace.

Time stays linear because a pattern that can fail late has a bounded length, and an unbounded one keeps what it reads.
"""

from functools import cache

import regex

from stream_norm.text.entities import ENTITY

APOSTROPHES = "'’‘ʼ´`"
SLASHED_WORDS = ("w/out", "w/in", "w/o", "w/e", "b/c", "b/w", "s/o", "j/k", "w/")
CLIPPED_WORDS = ("em", "cause", "cos", "coz", "cuz", "til", "till", "bout", "tis", "twas", "n")

_APOSTROPHE = f"[{APOSTROPHES}]"
_WORDLIKE = r"[\p{L}\p{M}\p{Nd}]"
_END = rf"(?!{_WORDLIKE}|_)"
_START = r"(?<![\p{Latin}0-9_])"

_PICTOGRAPH = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}]*+[\U000e0020-\U000e007f]*+"
_EMOJI = rf"""
    \p{{Regional_Indicator}}{{1,2}}\ufe0f? | [0-9\#*]\ufe0f?\u20e3 | \p{{Emoji_Modifier}}
    | (?![©®™](?!\ufe0f)) {_PICTOGRAPH} (?:\u200d{_PICTOGRAPH})*+
"""

# Without a scheme or a path, `late.so` is two sentences and `example.de` is a host: the ending decides.
_COMMON_ENDINGS = "com|org|net|edu|gov"
_OTHER_ENDINGS = "mil|int|info|biz|app|dev|xyz|blog|news|online|site|tech|shop|store|club|cloud|social|wiki|museum|mobi|asia"
_TWO_LETTER_WORDS = "ah|am|an|as|at|aw|bc|be|by|do|go|ha|he|hi|id|if|im|in|is|it|me|my|no|of|oh|ok|on|or|rt|so|to|ty|up|ur|us|we|ya|yo"
_LABEL = r"[\p{Latin}0-9][\p{Latin}0-9\-]{0,62}+\."
_ENDING = rf"(?: (?i:{_COMMON_ENDINGS}) | {_OTHER_ENDINGS} | (?!{_TWO_LETTER_WORDS})[a-z]{{2}} )"
_HOST = rf"""
    (?: (?:{_LABEL}){{1,8}} {_ENDING} | (?:{_LABEL}){{1,7}} (?:co|com|org|ac|gov)\.[a-z]{{2}} )
    (?![\p{{Latin}}0-9_]|{_APOSTROPHE}(?!s)\p{{L}})
"""
_ANY_HOST = rf"(?:{_LABEL}){{1,8}} [A-Za-z]{{2,24}}+"
# A full stop before a capital starts a sentence, unless the whole host is in capitals.
_MAIL_HOST = rf"(?: (?:{_LABEL}){{1,8}} (?:[a-z]{{2,24}}+|[A-Z]{{2,24}}+) (?![a-z]) | {_ANY_HOST} )"

_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Mt|Ft|Lt|Sgt|Capt|Col|Gen|Gov|Sen|Rep|Rev|Inc|Ltd|Corp|Co|Bros|Ave|Blvd|Rd"
    "|Dept|Jan|Feb|Aug|Sept|Oct|Nov|Dec|vs|etc|approx"
)
_UNITS = (
    "secs?|mins?|hrs|hours?|days|wks|weeks?|mos|months?|mths?|yrs|years?|lbs|kgs|kms|mph|kph|kmh|mpg|rpm|bpm|fps"
    "|[kmgt]bps|[kmgt]hz|[kmg]wh|[kmgt]ib|mah|pts|pcs|ppm|psi|dpi|mil|mln|bln|tsp|tbsp|gal|yds|cal|kcal|sqft|ish"
    "|usd|eur|gbp|btc|[ap]m[a-z]{2,3}|(?:st|nd|rd|th)s"
)
# `2day` and `4u` are words, where `2nd`, `5G` and `20mins` are numbers with a unit.
_DIGIT_WORD = rf"[1248] (?i: (?:u|me|ya|go|do|be){_END} | (?!(?:{_UNITS}){_END}) [a-z]{{3}} )"
_NUMBER = rf"""
    (?!{_DIGIT_WORD})
    (?: (?<!{_WORDLIKE}) [+\-−]? [\p{{Sc}}\#]? | [\p{{Sc}}\#] ) (?: (?<![^(\p{{Sc}}+\-]) \. )?
    \d++ (?: [.,:/\-–]\p{{Sc}}?\d++ | [\p{{Latin}}_]++\d*+ | {_APOSTROPHE}(?:s{_END}|\d++) | -\p{{Latin}}++ )*+
    (?: (?<=[ap])\.m\.? | [%‰\p{{Sc}}] | °[CF]?{_END} )?
"""


def _link_tail(entities: bool) -> str:
    """What follows a link's scheme or host, short of the punctuation that ends a sentence."""
    plain = r"[\p{Latin}\p{Cyrillic}\p{M}0-9/=_\#+\-%~]"
    inner = r"[.,;:!?'*@$|–]|&(?!lt;|gt;|quot;)" if entities else r"[.,;:!?'*@$|–&]"
    # Chinese and Japanese follow a link with no space, so other scripts count only at the start of a part.
    other_script = r"(?<=[/=_\#.\-?:]) [\p{L}--\p{Latin}] [\p{L}\p{M}]*+"
    bracketed = r"\( [^()<>\"]{0,100}+ \) | \[ [\w:.]{0,100}+ \]"
    return rf"(?: (?:(?!\.\.\.|,https?:)(?:{inner})){{0,8}}+ (?: {plain}++ | {other_script} | {bracketed} ) )"


def _emoticon(entities: bool) -> str:
    less, more = ("(?:<|&lt;)", "(?:>|&gt;)") if entities else ("<", ">")
    eye = rf"(?:[\^\-*;@=~.ಠ]|{less}|{more})"
    return rf"""
        {more}? [:;=] ['’]? [\-^]? (?: \)++ | (?:\(++|\]++|\[++|/++|\\++|\|++|\*++|[$@]){_END} )
        | {more}? (?<!\d) [:;=] ['’]? -? (?: D++|P++|p++|O++|o\)|o++|[3SsXxc] ) {_END} (?![.,:]\d)
        | ^ (?: [()]++ ['\-]? [:;=] | D[:;] | [8B]-\) ) $
        | {less} /? 3++ (?!\d|[.,]\d)
        | {_START} (?: [xX]-?D++ | [oO0][_.][oO0] | T[_.]T | [xXuUnQ]_[xXuUnQ] | \\[om]/ ) {_END}
        | {eye} _{{1,30}}+ {eye} | \^[.\-o]?\^(?!\^) | -\.- | {more}\.?{less} | {more}\.{more} | {less}\.{less}
        | ¯\\?_\(ツ\)_/¯
    """


def _word(entities: bool) -> str:
    ampersand = "&(?!amp;|lt;|gt;|quot;)" if entities else "&"
    joiner = rf"(?: [{APOSTROPHES}\-‐‑$\u00ad\u200c\u200d\u2060] | {ampersand} | _++ | \*{{1,8}}+ )"
    return rf"""
        (?: (?:\p{{Latin}}\.){{2,}}+ (?:\p{{Latin}}{_END})? | \p{{Latin}}\.\p{{Latin}}{_END} | Ph\.D\.? )
        | (?:{_ABBREVIATIONS})\.(?!\.)
        | (?<!/) (?i:{"|".join(SLASHED_WORDS)}) {_END} (?!/)
        | (?<!{_WORDLIKE}|/) /?[ru]/[A-Za-z0-9_][A-Za-z0-9_\-]++
        | (?<!{_WORDLIKE}) ['’] (?i:{"|".join(CLIPPED_WORDS)}) (?:(?<=n)['’])? {_END} (?!{_APOSTROPHE})
        | [A-Za-z] (?:\+\+|\#) {_END}
        | [\p{{L}}\p{{Nd}}] {_WORDLIKE}*+ (?: {joiner} {_WORDLIKE}++ )*+
    """


def _compile(**patterns: str) -> regex.Pattern[str]:
    """The first pattern that matches wins, and `lastgroup` names it."""
    source = "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())
    return regex.compile(source, regex.VERBOSE | regex.VERSION1 | regex.DOTALL)


@cache
def islands(entities: bool) -> regex.Pattern[str]:
    """Links with a scheme, and emoji: found first, since they begin even in the middle of a word."""
    short_link = r"https?://t\.co/[A-Za-z0-9]++ (?![/?_\-])"
    return _compile(url=rf"{short_link} | (?i:https?):// {_link_tail(entities)}*+", emoji=_EMOJI)


@cache
def mainland(entities: bool) -> regex.Pattern[str]:
    """Every other token. Some pattern matches at every position."""
    tail = _link_tail(entities)
    hashtag_part = r"[\p{L}\p{M}\p{Nd}_\u200c\u200d\u05f3\u05f4\u05be\u00b7\u30fb\u0f0b\u3003\u301c\uff5e]"
    entity = ENTITY.pattern if entities else "(?!)"
    return _compile(
        email=rf"{_START} [\p{{Latin}}0-9] (?:[\p{{Latin}}0-9_%+\-']|\.(?!\.)){{0,63}}+ @ {_MAIL_HOST}",
        url=rf"""
            {_START} (?: [a-z][a-z0-9+]{{1,15}}+:// {tail}++ | (?i:www)\.(?=[\p{{L}}0-9]) {tail}++
            | (?: (?:{_LABEL}){{1,8}} [a-z]{{2,24}}+ (?=/) | {_HOST} ) (?::\d{{2,5}}+)? (?: (?=/|\?\w++=) {tail}*+ )? )
        """,
        mention=rf"""
            (?: {_START} | (?<=\b[Rr][Tt]) ) [@＠]
            (?: [A-Za-z0-9_.\-]{{1,64}}+ @ {_MAIL_HOST} | (?:{_LABEL}){{2,8}} [a-z]{{2,24}}+ | {_HOST}
            | [A-Za-z0-9_\p{{Latin}}] [\p{{Latin}}\p{{M}}0-9_]*+ )
        """,
        hashtag=rf"[\#＃] [\p{{Nd}}_]{{0,100}}+ \p{{L}} {hashtag_part}*+",
        cashtag=rf"{_START} \$ [A-Za-z]{{1,10}}+ (?:[._][A-Za-z]{{1,2}}+{_END})? {_END}",
        emoticon=_emoticon(entities),
        number=_NUMBER,
        word=_word(entities),
        symbol=rf"{entity} | (?P<mark>.) (?:(?!{entity})(?P=mark))*+ \p{{M}}*+",
    )
