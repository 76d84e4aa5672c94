"""Inputs that several test files share."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

CASES = [json.loads(line) for line in Path(__file__).with_name("text.jsonl").read_text("utf-8").splitlines()]
each_case = pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck)
)

FRAGMENTS = [
    *"""u U r pls PLS lol LOL idk Im dont gr8 2 4 20 w/ b/c l o v e head ache x D xD a m p in em
    Mr etc RT com co uk de www http:// https://t.co/ https://example.org/ @sam #tag $U &amp; &lt;
    &gt; &quot; amp; ... :) <3 ^_^ 👍 🏽 🇰 🇪 ❤ © é ß İ ǅ 日本 한 й א ٣ ² ツ ಠ""".split(),  # noqa: SIM905
    *".,;:!?'’‘\"“”()[]{}<>&@#$%^*-_+=/\\|~`…–—",
    *"    \n\t\r\u00a0\u3000\u2028\x1c\x85\u200b\u200d\u200c\ufe0f\u20e3\u0301\u00ad\ufeff\0\ud83d\ude02",
    " l o v e ",
    " head ache ",
]
posts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=25).map("".join)


def public_file(name):
    """Other projects' test files, which their licences keep out of this repository."""
    path = Path(__file__).resolve().parents[3] / "shared" / "cases" / "public" / name
    if not path.is_file():
        pytest.skip(f"{name} is not beside this checkout")
    return path.read_text("utf-8")


def occur_in_a_row(run, tokens):
    return any(tokens[start : start + len(run)] == run for start in range(len(tokens)))
