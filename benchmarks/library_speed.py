"""Posts per CPU-second in memory. Every run sees each post once, with a freshly loaded model."""

import gc
import random
import string
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from benchmarks import peers
from benchmarks.rounds import medians
from stream_norm import Normalizer

BATCH = 1_000
PEER = "ekphrasis"
DEFAULT = "default, batches of 1,000"
PAPER = "paper, batches of 1,000"
NLTK = "NLTK TweetTokenizer"


def peer_rate(posts: Sequence[str], make_peer: Callable[[], peers.Peer] = peers.ekphrasis) -> float:
    peer = make_peer()
    return _rate(
        posts, BATCH, lambda batch: sum(len(tokens) + len(text) for tokens, text in map(peer, batch))
    )


def library_rate(
    posts: Sequence[str], *, model: str = "default", batch: int = BATCH, **options: Any
) -> float:
    normalizer = Normalizer.load(model, device="cpu", threads=1, **options)

    def work(texts: Sequence[str]) -> int:
        results = normalizer.normalize_batch(texts) if batch > 1 else map(normalizer.normalize, texts)
        return sum(len(result.tokens) + len(result.normalized) for result in results)

    return _rate(posts, batch if batch > 1 else BATCH, work)


def ordinary_rates(posts: Sequence[str], rounds: int) -> dict[str, float]:
    lexicon = {word: word[::-1] for word in _invented_words(10_000)} | {"lol": None, "new york": "NYC"}
    return medians(
        {
            PEER: partial(peer_rate, posts),
            NLTK: partial(peer_rate, posts, peers.tweet_tokenizer),
            DEFAULT: partial(library_rate, posts),
            "default, batches of 100": partial(library_rate, posts, batch=100),
            "default, one post a call": partial(library_rate, posts, batch=1),
            "default, with a lexicon of 10,000": partial(library_rate, posts, lexicon=lexicon),
            "default, lowercase": partial(library_rate, posts, lowercase=True),
            PAPER: partial(library_rate, posts[:3_000], model="paper"),
        },
        rounds,
    )


def unusual_rates(posts: Sequence[str], rounds: int) -> dict[str, dict[str, float]]:
    """Ours and the peer's, on each kind of post."""
    chance = random.Random(0)
    emoji = [chr(code) for code in range(0x1F600, 0x1F650)]
    unknown = _invented_words(15 * 2_000)
    kinds = {
        "ten times as long": [" ".join(posts[first : first + 10]) for first in range(0, len(posts), 10)],
        "all emoji": ["".join(chance.choices(emoji, k=20)) for _ in range(5_000)],
        "all unknown words": [" ".join(unknown[first : first + 15]) for first in range(0, len(unknown), 15)],
    }
    return {
        kind: medians({PEER: partial(peer_rate, texts), DEFAULT: partial(library_rate, texts)}, rounds)
        for kind, texts in kinds.items()
    }


def _rate(posts: Sequence[str], batch: int, work: Callable[[Sequence[str]], int]) -> float:
    gc.collect()  # the last contender's garbage is not this one's work
    started = time.process_time()
    for first in range(0, len(posts), batch):
        work(posts[first : first + batch])
    return len(posts) / (time.process_time() - started)


def _invented_words(count: int) -> list[str]:
    chance = random.Random(0)
    return ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 9))) for _ in range(count)]
