"""Takes checked values out of parsed JSON, where anything may be missing or of another type."""

from typing import Any

from stream_norm.formats.items import JsonObject, MessageError

_LARGEST_EXACT_FLOAT = 2**53


def dig(value: Any, *keys: str) -> Any:
    """The value under these nested keys, or None. A key of digits also counts into a list, from 0."""
    for key in keys:
        if type(value) is dict:
            value = value.get(key)
        elif type(value) is list and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def first(source: JsonObject, *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := source.get(key)) is not None:
            return value
    return None


def objects(value: Any) -> list[JsonObject]:
    """The objects in what should be a list of them."""
    return [entry for entry in value if type(entry) is dict] if type(value) is list else []


def as_text(value: Any) -> str:
    if type(value) is not str:
        raise MessageError("bad_field", "the text is not a string")
    return value


def as_id(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    if type(value) is float:
        if value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT:
            return str(int(value))
        raise MessageError(
            "bad_field", "the id is a number that cannot be read exactly; write it as a string"
        )
    # MongoDB's exports wrap ids.
    if type(value) is dict and type(wrapped := first(value, "$numberLong", "$oid")) is str:
        return wrapped
    raise MessageError("bad_field", "the id is neither a string nor a whole number")


def as_required_id(value: Any) -> str:
    if not (post_id := as_id(value)):
        raise MessageError("bad_field", "the deletion notice has no id")
    return post_id


def as_lang(value: Any) -> str | None:
    """A language code, or the first of a list. Anything else declares no language."""
    if type(value) is list and value:
        value = value[0]
    return value if type(value) is str and value else None
