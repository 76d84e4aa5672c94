"""The four HTML entities that X writes in a post's text."""

import re

CHARACTERS = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"'}
ENTITY = re.compile("|".join(CHARACTERS))


def decode_entities(token: str) -> str:
    """One pass only: `&amp;lt;` is how X writes a typed `&lt;`."""
    return CHARACTERS.get(token) or ENTITY.sub(lambda entity: CHARACTERS[entity[0]], token)
