"""The made-up, model-labelled messages in messages.jsonl, and what each should give."""

import json
from pathlib import Path

from stream_norm.formats.items import Deletion, Post

CASES = [json.loads(line) for line in (Path(__file__).parent / "messages.jsonl").read_text().splitlines()]
WITH_VALUE = [case for case in CASES if case["value"] is not None]
MESSAGES = [case for case in WITH_VALUE if "format" not in case]


def case_name(case):
    return case["name"]


def value_of(case):
    return case["value"].encode(case.get("encoding", "utf-8"))


def expected(case):
    expect = case["expect"]
    if isinstance(expect, list):
        return expect
    return [] if "skip" in expect or "reject" in expect else [expect]


def summary(item):
    if isinstance(item, Post):
        return {"id": item.id, "text": item.text, "lang": item.lang}
    return {"id": item.id, "deleted": True} if isinstance(item, Deletion) else item
