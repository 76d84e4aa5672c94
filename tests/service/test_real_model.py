"""The daemon with the shipped bundle, against the library."""

import random

from stream_norm import Normalizer
from stream_norm.demo.samples import SAMPLE_POSTS
from stream_norm.formats.record import to_record
from tests.service.pipeline import post


def assert_same(record, result, post_id):
    """Rounding may move a confidence in its last place."""
    expected = to_record(result, post_id)
    for ours, theirs in zip(record["edits"], expected["edits"], strict=True):
        assert abs(ours.pop("confidence") - theirs.pop("confidence")) < 0.01
    assert record == expected


def test_thousands_of_posts_come_out_once_in_order_and_as_the_library_has_them(pipeline, kafka):
    words, chance = " ".join(SAMPLE_POSTS).split(), random.Random(0)
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 12))) for _ in range(3000)]
    kafka.create_topic(pipeline.input, 4)
    pipeline.process(
        ({"value": post(n, text), "partition": n % 4} for n, text in enumerate(texts)), real_model=True
    )

    records, results = pipeline.records(), Normalizer.load().normalize_batch(texts)
    assert [int(record["id"]) for record in records] == sorted(range(3000), key=lambda number: number % 4)
    assert sum(bool(record["edits"]) for record in records) > 1000
    for record in records:
        assert_same(record, results[int(record["id"])], record["id"])


def test_the_options_work_as_in_the_library(pipeline, tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text("zq\tzebra queue\nlol\n")
    options = {
        "model": "paper",
        "lexicon": lexicon,
        "lowercase": True,
        "min_confidence": 0.99,
        "blocklist": False,
    }
    text = "The ZQ is gr8 lol ppl @Sam"
    pipeline.process([post(1, text)], real_model=True, **options)

    [record] = pipeline.records()
    assert record["normalized"].startswith("the zebra queue is")
    assert_same(record, Normalizer.load(**options).normalize(text), "1")
