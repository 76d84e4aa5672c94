"""`stream-norm demo`: the daemon on an embedded broker."""

import argparse

from stream_norm.options import DEFAULTS, DESCRIPTIONS


def configure(parser: argparse.ArgumentParser) -> None:
    for name in ("model", "device"):
        parser.add_argument(f"--{name}", default=getattr(DEFAULTS, name), help=DESCRIPTIONS[name])


def run(arguments: argparse.Namespace) -> int:
    from stream_norm.demo.show import show

    show(arguments.model, arguments.device)
    return 0
