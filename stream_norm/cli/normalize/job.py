"""Takes entries through the normalizer to the output, a batch at a time."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from stream_norm.errors import InputError
from stream_norm.formats.files.encoders import Encoder
from stream_norm.formats.files.entries import BadRow, Contents
from stream_norm.formats.items import Item, Post

if TYPE_CHECKING:
    from stream_norm.normalizer import Normalizer

_BATCH_ITEMS = 1000
_BATCH_CHARS = 500_000


class Job:
    def __init__(
        self,
        normalizer: "Normalizer",
        choose_encoder: Callable[[Contents], Encoder],
        write: Callable[[bytes], None],
        lang: str | None,
    ) -> None:
        self._normalizer, self._choose_encoder, self._write, self._lang = (
            normalizer,
            choose_encoder,
            write,
            lang,
        )
        self._encoder: Encoder | None = None
        self._pending: list[Item] = []
        self._pending_chars = 0
        self.written = self.bad_rows = self.left_out = 0

    def take(self, name: str, contents: Contents) -> None:
        if contents.kind == "empty":
            return
        if contents.title_lines:
            report(f"{name}: skipped {contents.title_lines} line(s) above the header")
        # The first input settles the output's format.
        self._encoder = self._encoder or self._choose_encoder(contents)
        try:
            self._write(self._encoder.begin(contents.columns))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        try:
            self._take_entries(name, contents, self._encoder.keeps_notices)
        except InputError:
            self.flush()
            raise
        self.flush()

    def flush(self) -> None:
        if not self._pending or not self._encoder:
            return
        items, self._pending, self._pending_chars = self._pending, [], 0
        posts = [item for item in items if isinstance(item, Post)]
        results = self._normalizer.normalize_batch(
            [post.text for post in posts],
            [post.lang or self._lang for post in posts],
            [post.entities for post in posts],
        )
        self._write(self._encoder.encode(items, results))
        self.written += len(items)

    def finish(self) -> None:
        encoder = self._encoder or self._choose_encoder(Contents("empty", iter(())))
        self._write(encoder.end())

    def _take_entries(self, name: str, contents: Contents, keeps_notices: bool) -> None:
        for entry in contents.entries:
            if isinstance(entry, Post):
                self._pending_chars += len(entry.text)
            elif isinstance(entry, BadRow):
                self.bad_rows += 1
                report(f"{name}, line {entry.line}: {entry.problem}")
                continue
            elif not keeps_notices:
                self.left_out += 1
                continue
            self._pending.append(entry)
            if len(self._pending) >= _BATCH_ITEMS or self._pending_chars >= _BATCH_CHARS:
                self.flush()


def report(message: str) -> None:
    print(f"stream-norm: {message}", file=sys.stderr)
