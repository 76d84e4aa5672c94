"""The slurs that the normalizer never writes unless the author did."""

import codecs
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

# In ROT13, so that nobody has to read them by accident. Model-labelled.
_SCRAMBLED = """
nob ongglobl ornare obbat ohyyqlxr pnzrywbpxrl puvanzna puvanzra puvatpubat puvax puvaxl pbbyvr pbba
pevccyr phag qntb qnexrl qnexvr qnexl qbgurnq qlxr snt snttvg snttbg snttbgel snttl sntbg shpxgneq
shqtrcnpxre tbyyvjbt tbyyljbt tbbx tlcb tlccb unysoerrq urro ubzb ubaxrl ubaxl ulzvr vawha wnc wrjobl
wvtnobb wvttnobb whatyrohaal xnssve xvxr xenhg xlxr ynqlobl yrfob yrmmvr yvogneq zvqtrg zbat zbatbybvq
zhynggb zhmeng zhmmvr arterff arteb avtt avttn avttnu avttne avttre avttyrg avtthu avtthe avtyrg avten
cnwrrg cnxv cvpnavaal cvpxnavaal cvxrl cbynpx cbbs cbbsgre cbepuzbaxrl dhrre enturnq erqfxva ergneq
ergneqrq fnzob fnaqavttre furznyr fynagrlr fyhg fbqbzvgr fcnfgvp fcnm fcnmm fcrnepuhpxre fcvp fcvpx
fdhnj gneonol gneq gbjryurnq genaavr genaal gebba jrgonpx juber jvttn jvttre jbt jbc lvq muvq mvccreurnq
"""
_LETTERS = re.compile("[a-z]+")
_ENDINGS = ("", "s", "es", "z", "ed", "ing", "ish", "y")
# What the endings make that is an innocent word.
_INNOCENT = frozenset(
    ["spices", "spiced", "spicing", "spicy", "retarding", "japes", "japed", "japing", "tardy"]
)


def _inflect(slur: str) -> set[str]:
    stems = {slur, slur + slur[-1], slur.removesuffix("e"), re.sub("y$", "i", slur)} - {slur}
    return {slur + ending for ending in _ENDINGS} | {
        stem + ending for stem in stems for ending in ("es", "ed", "ing", "y")
    }


SLURS = frozenset().union(*map(_inflect, codecs.decode(_SCRAMBLED, "rot13").split())) - _INNOCENT


@lru_cache(maxsize=4096)
def slurs_in(text: str) -> frozenset[str]:
    """Also within an expansion, a compound or a possessive, and when spelt as two words."""
    parts = _LETTERS.findall(text.lower())
    pairs = (first + second for first, second in pairwise(parts) if min(len(first), len(second)) >= 3)
    return SLURS.intersection([*parts, *pairs])


def adds_slur(form: str, typed: Sequence[str]) -> bool:
    """Whether `form` holds a slur that the tokens which it would replace do not spell out."""
    slurs = slurs_in(form)
    return bool(slurs) and not slurs <= set(_LETTERS.findall(" ".join(typed).lower()))
