"""The fields that the user names by dotted path."""

from collections.abc import Sequence
from typing import Any

from stream_norm.errors import OptionError
from stream_norm.formats.items import JsonObject, MessageError, Post
from stream_norm.formats.values import as_id, as_lang, as_text, dig, first


class _Path:
    def __init__(self, name: str) -> None:
        self.name = name
        self._keys = name.split(".")
        if not all(self._keys):
            raise OptionError(f"{name!r} is not a field path; write one like user.name")

    def find(self, sources: Sequence[JsonObject]) -> Any:
        for source in sources:
            # Flattened exports keep the dots in their keys.
            if (value := source.get(self.name)) is not None or (
                value := dig(source, *self._keys)
            ) is not None:
                return value
        return None


class FieldPaths:
    def __init__(self, text: str | None, id: str | None, lang: str | None, meta: Sequence[str]) -> None:
        self._text, self._id, self._lang = (_Path(name) if name else None for name in (text, id, lang))
        self._meta = [_Path(name) for name in meta]

    def has_text(self, sources: Sequence[JsonObject]) -> bool:
        return self._text is not None and self._text.find(sources) is not None

    def bare_post(self, message: JsonObject) -> Post:
        """A post for `apply` to fill in, with whatever id and language stand under the usual names."""
        post_id = None if self._id else as_id(first(message, "id_str", "id"))
        return Post(post_id, "", as_lang(message.get("lang")))

    def apply(self, post: Post, sources: Sequence[JsonObject]) -> None:
        if self._text and sources:
            if (text := self._text.find(sources)) is None:
                raise self.no_text()
            post.text = as_text(text)
        if self._id:
            post.id = as_id(self._id.find(sources))
        if self._lang:
            post.lang = as_lang(self._lang.find(sources))
        post.meta = self.meta(sources)

    def meta(self, sources: Sequence[JsonObject]) -> JsonObject | None:
        return {path.name: path.find(sources) for path in self._meta} if self._meta else None

    def no_text(self) -> MessageError:
        if self._text:
            return MessageError("no_text", f"the message has no text field {self._text.name!r}")
        return MessageError("no_text", "the message has no text field; name one with --text-field")
