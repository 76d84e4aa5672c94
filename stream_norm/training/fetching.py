"""Downloads the public data. Nothing takes its place in the folder before its hash is checked."""

import hashlib
import http.client
import io
import tarfile
import urllib.request
from collections.abc import Callable, Iterable
from pathlib import Path

from stream_norm.errors import InputError
from stream_norm.training.sources import Source

_TIMEOUT_SECONDS = 60
_LARGEST_BYTES = 32 * 2**20  # many times the largest pinned file


def fetch(sources: Iterable[Source], folder: Path, *, base_url: str, report: Callable[[str], None]) -> None:
    for source in sources:
        path = folder / source.name
        if path.is_file() and _matches(content := path.read_bytes(), source):
            report(f"{source.name}: already here")
        else:
            content = _download(f"{base_url.rstrip('/')}/{source.location}", source)
            _write(path, content)
            report(f"{source.name}: fetched, {len(content):,} bytes")
        if source.members:
            _unpack(content, source, folder)


def _download(url: str, source: Source) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read(_LARGEST_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"cannot download {url}: {error}") from error
    if not _matches(content, source):
        raise InputError(f"what came from {url} does not match its pinned SHA-256, and was not kept")
    return content


def _unpack(content: bytes, source: Source, folder: Path) -> None:
    """Only the listed files, under our own names: no path or link in the archive is followed."""
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        files = {member.name: member for member in archive if member.isfile()}
        for name in source.members:
            if name not in files or not (file := archive.extractfile(files[name])):
                raise InputError(f"{source.name} does not hold the file {name}")
            _write(folder / name, file.read())


def _matches(content: bytes, source: Source) -> bool:
    return hashlib.sha256(content).hexdigest() == source.sha256


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.write_bytes(content)
    unfinished.replace(path)
