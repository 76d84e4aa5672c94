"""What reading a file takes and gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from stream_norm.formats.items import Item, Post

FileFormat: TypeAlias = Literal["auto", "text", "jsonl", "json", "archive", "csv", "tsv"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    input_format: FileFormat = "auto"
    text_field: str | None = None
    id_field: str | None = None
    lang_field: str | None = None
    meta_fields: Sequence[str] = ()
    delimiter: str | None = None
    header: bool | None = None
    quotes: bool = True


@dataclass(slots=True)
class BadRow:
    line: int
    problem: str


@dataclass(slots=True)
class TableRow(Post):
    cells: Sequence[str] = ()


Entry: TypeAlias = Item | BadRow


@dataclass(frozen=True)
class Contents:
    kind: Literal["empty", "text", "json", "csv", "tsv"]
    entries: Iterator[Entry]
    # A table's column names, and how many lines of title stood above them.
    columns: tuple[str, ...] | None = None
    title_lines: int = 0
