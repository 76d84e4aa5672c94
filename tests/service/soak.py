"""`make soak`: memory over ten million posts, each with a word, a tag and a link never seen before."""

import os
import random
import string

from stream_norm.demo.samples import SAMPLE_POSTS
from tests.service.pipeline import post

POSTS = int(os.environ.get("SOAK_POSTS", "10_000_000"))
ROUNDS = 20


def test_memory_stays_flat(pipeline, kafka):
    chance, known = random.Random(0), " ".join(SAMPLE_POSTS[:5]).split()

    def novel_post(number):
        word = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(6, 10)))
        return post(
            number, f"{' '.join(chance.choices(known, k=6))} {word} #t{number} https://example.com/{number}"
        )

    kafka.create_topic(pipeline.input, 4)
    daemon, peaks, step = pipeline.start(real_model=True, session_timeout_ms=30_000), [], POSTS // ROUNDS
    for start in range(0, POSTS, step):
        pipeline.feed(map(novel_post, range(start, start + step)), {"compression.type": "zstd"})
        pipeline.catch_up(daemon, seconds=3600)
        peaks.append(daemon.peak_memory())
        print(f"{start + step:>12,} posts: peak memory {peaks[-1] / 1e6:.0f} MB")

    assert sum(kafka.ends(pipeline.output).values()) == POSTS
    # The caches fill during the first quarter.
    assert peaks[-1] < 1.05 * peaks[ROUNDS // 4]
