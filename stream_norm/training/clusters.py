"""Brown clusters of Twitter words (Owoputi et al. 2013)."""

from pathlib import Path
from typing import NamedTuple

from stream_norm.errors import InputError
from stream_norm.training.text_files import read_text

CLUSTERS_FILE = "lexicons/50mpaths2.txt.gz"


class ClusterEntry(NamedTuple):
    path: str  # bits from the root of the tree: a shared prefix means similar use
    frequency: int


def read_clusters(path: Path) -> dict[str, ClusterEntry]:
    """By word, from lines of bit path, word and count."""
    clusters = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            bits, word, count = line.split("\t")
            clusters[word] = ClusterEntry(bits, int(count))
        except ValueError:
            raise InputError(f"{path}: line {number} should be a bit path, a word and a count") from None
    return clusters
