"""The record that is published for each post, deletion and notice."""

from collections.abc import Iterable, Iterator, Sequence

import orjson

from stream_norm.errors import OptionError
from stream_norm.formats.items import Deletion, Item, JsonObject, Post
from stream_norm.result import Result

FIELDS = ("id", "lang", "text", "normalized", "tokens", "spans", "kinds", "edits", "model", "meta")
_FROM_POST = ("id", "lang")


def check_fields(fields: Iterable[str] | str) -> tuple[str, ...]:
    """The chosen fields in the record's order. A string is a list with commas."""
    chosen = {name.strip() for name in (fields.split(",") if isinstance(fields, str) else fields)} - {""}
    if unknown := sorted(chosen.difference(FIELDS)):
        raise OptionError(f"the record has no field {unknown[0]!r}; choose from {', '.join(FIELDS)}")
    if not chosen:
        raise OptionError(f"fields is empty; choose from {', '.join(FIELDS)}")
    return tuple(name for name in FIELDS if name in chosen)


class RecordWriter:
    def __init__(self, fields: Iterable[str] | str | None = None) -> None:
        chosen = FIELDS if fields is None else check_fields(fields)
        self.fields = tuple(name for name in chosen if name != "meta")

    def encode(self, items: Iterable[Item], results: Sequence[Result]) -> list[bytes]:
        """One JSON record an item. `results` belong to the posts among the items, in order."""
        return list(map(orjson.dumps, self.records(items, results)))

    def records(self, items: Iterable[Item], results: Sequence[Result]) -> Iterator[JsonObject]:
        remaining = iter(results)
        for item in items:
            if isinstance(item, Post):
                result = next(remaining)
                record = {name: getattr(item if name in _FROM_POST else result, name) for name in self.fields}
                if item.meta is not None:
                    record["meta"] = item.meta
                yield record
            elif isinstance(item, Deletion):
                yield {"id": item.id, "deleted": True}
            else:
                yield {"id": None, "notice": item.body}
