"""The record that is published for each post, deletion and notice."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

import orjson

from stream_norm.errors import OptionError
from stream_norm.formats.items import Deletion, Item, JsonObject, Notice, Post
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
    """`meta` is there whenever the post has some, whatever the fields."""

    def __init__(self, fields: Iterable[str] | str | None = None) -> None:
        chosen = FIELDS if fields is None else check_fields(fields)
        self.fields = tuple(name for name in chosen if name != "meta")
        self._is_trimmed = len(self.fields) < len(FIELDS) - 1

    def encode(self, items: Iterable[Item], results: Iterable[Result]) -> list[bytes]:
        """One JSON record an item. `results` belong to the posts among the items, in order."""
        return list(map(orjson.dumps, self.records(items, results)))

    def records(self, items: Iterable[Item], results: Iterable[Result]) -> Iterator[JsonObject]:
        remaining = iter(results)
        for item in items:
            if not isinstance(item, Post):
                yield _passed_on(item)
                continue
            result = next(remaining)
            if self._is_trimmed:
                record = {name: getattr(item if name in _FROM_POST else result, name) for name in self.fields}
            else:
                # orjson encodes a dict display faster than a dataclass, slotted or not.
                record = {
                    "id": item.id,
                    "lang": item.lang,
                    "text": result.text,
                    "normalized": result.normalized,
                    "tokens": result.tokens,
                    "spans": result.spans,
                    "kinds": result.kinds,
                    "edits": result.edits,
                    "model": result.model,
                }
            if item.meta is not None:
                record["meta"] = item.meta
            yield record


def _passed_on(item: Deletion | Notice) -> JsonObject:
    return (
        {"id": item.id, "deleted": True} if isinstance(item, Deletion) else {"id": None, "notice": item.body}
    )


def to_record(
    result: Result,
    id: str | int | None = None,
    lang: str | None = None,
    meta: JsonObject | None = None,
    fields: Iterable[str] | str | None = None,
) -> JsonObject:
    """The record that the daemon would publish for this result, as plain dicts and lists."""
    post = Post(None if id is None else str(id), result.text, lang, meta=meta)
    record = next(RecordWriter(fields).records([post], [result]))
    if "spans" in record:
        record["spans"] = list(map(list, record["spans"]))
    if "edits" in record:
        record["edits"] = list(map(asdict, record["edits"]))
    return record
