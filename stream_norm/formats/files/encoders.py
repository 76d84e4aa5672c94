"""Batches of results as the bytes of an output file."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from stream_norm.errors import InputError
from stream_norm.formats.files.entries import TableRow
from stream_norm.formats.items import Item, Post
from stream_norm.formats.record import RecordWriter
from stream_norm.result import Result

_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_FORMULA_STARTS = frozenset("=+-@＝＋－＠ \t\r\n")
# Signed numbers are data, and a spreadsheet runs none of them.
_FORMULA = re.compile(r"[\t\r]|\s*+(?![+-](?:[0-9.,]++(?:[eE][+-]?[0-9]++)?%?)?\s*\Z)[=+\-@＝＋－＠]")


class Encoder:
    """One output, which may take several inputs."""

    # Whether it has a place for deletions and notices. If not, `encode` is given posts alone.
    keeps_notices = False

    def begin(self, columns: Sequence[str] | None) -> bytes:
        """Called for each input, with its columns if it is a table."""
        return b""

    def encode(self, items: Sequence[Item], results: Sequence[Result]) -> bytes:
        raise NotImplementedError

    def end(self) -> bytes:
        return b""


class TextEncoder(Encoder):
    def encode(self, items: Sequence[Item], results: Sequence[Result]) -> bytes:
        return "".join([one_line(result.normalized) + "\n" for result in results]).encode()


class JsonLinesEncoder(Encoder):
    keeps_notices = True

    def __init__(self, fields: Iterable[str] | None) -> None:
        self._writer = RecordWriter(fields)

    def encode(self, items: Sequence[Item], results: Sequence[Result]) -> bytes:
        return b"\n".join([*self._writer.encode(items, results), b""])


class JsonListEncoder(JsonLinesEncoder):
    _has_begun = False

    def encode(self, items: Sequence[Item], results: Sequence[Result]) -> bytes:
        opening = b",\n" if self._has_begun else b"[\n"
        self._has_begun = True
        return opening + b",\n".join(self._writer.encode(items, results))

    def end(self) -> bytes:
        return b"\n]\n" if self._has_begun else b"[]\n"


class TableEncoder(Encoder):
    """A table's own columns and then ours; for other input, ours alone."""

    def __init__(
        self, delimiter: str, fields: Iterable[str] | None, meta_fields: Sequence[str], raw: bool
    ) -> None:
        self._delimiter, self._fields, self._meta_fields, self._raw = delimiter, fields, meta_fields, raw
        self._writer = RecordWriter()
        self._header: list[str] | None = None

    def begin(self, columns: Sequence[str] | None) -> bytes:
        usual = ("id", "lang", "text", "normalized") if columns is None else ("normalized",)
        self._writer = RecordWriter(self._fields or usual)
        header = list(columns or ())
        for name in self._writer.fields + (tuple(self._meta_fields) if columns is None else ()):
            header.append(_unused(name, header))
        if self._header is None:
            self._header = header
            return self._table([header])
        if [name.casefold() for name in header] != [name.casefold() for name in self._header]:
            raise InputError("its columns differ from the first input's; normalize the two separately")
        return b""

    def encode(self, items: Sequence[Item], results: Sequence[Result]) -> bytes:
        fields, rows = self._writer.fields, []
        for item, record in zip(items, self._writer.records(items, results), strict=True):
            ours = [_cell(record[name]) for name in fields]
            if isinstance(item, TableRow):
                rows.append([*item.cells, *ours])
            elif isinstance(item, Post):
                rows.append([*ours, *map(_cell, (item.meta or {}).values())])
        return self._table(rows)

    def _table(self, rows: Iterable[Sequence[str]]) -> bytes:
        if not self._raw:
            rows = (
                ["'" + cell if cell[:1] in _FORMULA_STARTS and _FORMULA.match(cell) else cell for cell in row]
                for row in rows
            )
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=self._delimiter).writerows(rows)
        return text.getvalue().encode()


def one_line(text: str) -> str:
    return text if text.isprintable() else _LINE_BREAK.sub(" ", text)


def _cell(value: Any) -> str:
    return value if type(value) is str else "" if value is None else orjson.dumps(value).decode()


def _unused(name: str, header: Sequence[str]) -> str:
    taken = {column.casefold() for column in header}
    choices = (name if number == 1 else f"{name}_{number}" for number in range(1, len(header) + 2))
    return next(choice for choice in choices if choice.casefold() not in taken)
