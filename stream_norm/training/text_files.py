"""Reads a training or evaluation file as text."""

import gzip
import zlib
from pathlib import Path

from stream_norm.errors import InputError


def read_text(path: Path) -> str:
    """UTF-8, gzipped if its name says so, with every style of line ending read as a newline."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8: save it as UTF-8 text") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file") from error
    return text
