"""Reads single settings as people type them."""

import re
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import SecretStr
from pydantic.fields import FieldInfo

_ADDRESS = re.compile(r"(?:\[[0-9A-Fa-f:.]+\]|[\w-]+(?:\.[\w-]+)*\.?)(?::([0-9]{1,5}))?")
_TOPIC = re.compile(r"(?!\.\.?\Z)[A-Za-z0-9._-]{1,249}")
_SCHEME = re.compile(r"(?i)^(?:plaintext|ssl|sasl_plaintext|sasl_ssl)://")


def as_meant(value: Any, field: FieldInfo) -> Any:
    """Drops stray spaces, reads an empty value as unset, and takes a choice in any letter case."""
    kinds = (field.annotation, *get_args(field.annotation))
    if isinstance(value, bool) and bool not in kinds:
        raise ValueError("cannot be true or false")
    if isinstance(value, int) and (str in kinds or SecretStr in kinds):
        value = str(value)
    if not isinstance(value, str):
        return value
    if not value.strip() and field.default is None:
        return None
    if SecretStr in kinds:
        return value
    spellings = {_plain(choice): choice for choice in choices(field.annotation)}
    return spellings.get(_plain(value), value.strip())


def choices(annotation: Any) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    else:
        for part in get_args(annotation):
            yield from choices(part)


def split_list(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # A list typed as JSON, as pydantic-settings would have it, means the same.
    parts = value.strip("[]").split(",")
    return tuple(name for part in parts if (name := part.strip().strip("\"'")))


def join_addresses(value: Any) -> str:
    if isinstance(value, str):
        value = split_list(value) if value.startswith('["') else value.split(",")
    parts = value if isinstance(value, list | tuple) else []
    addresses = [_SCHEME.sub("", address) for part in parts if (address := str(part).strip())]
    for address in addresses or [""]:
        # Not quoted back, since a URL may hold a password.
        if not (match := _ADDRESS.fullmatch(address)) or not 0 < int(match[1] or 1) < 2**16:
            raise ValueError("must be host:port, or several with commas between them")
    return ",".join(addresses)


def check_topic(name: str) -> str:
    if not _TOPIC.fullmatch(name):
        raise ValueError(
            f"{name!r} is not a topic's name: up to 249 letters, digits, dots, dashes and underscores"
        )
    return name


def _plain(choice: str) -> str:
    return choice.strip().lower().replace("_", "-")
