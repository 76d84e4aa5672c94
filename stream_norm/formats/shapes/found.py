"""What a shape returns."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from stream_norm.formats.items import Item, JsonObject

# An item, with the objects in which the user's field paths are looked up, innermost first.
Found: TypeAlias = tuple[Item, tuple[JsonObject, ...]]

# Gives None for a message of another shape, and nothing for one of its own that holds no post.
Shape: TypeAlias = Callable[[JsonObject], Iterable[Found] | None]
