"""`stream-norm normalize`: text, files or standard input, without Kafka."""

import argparse

from stream_norm.cli.normalize.flags import configure

__all__ = ["configure", "run"]


def run(arguments: argparse.Namespace) -> int:
    from stream_norm.cli.normalize.command import normalize

    return normalize(arguments)
