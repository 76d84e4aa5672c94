"""A message as a dead letter, and back."""

import time
from dataclasses import replace

from stream_norm.service import headers
from stream_norm.service.batch import GarbledMessage, Headers, Message, Outgoing, Refusal
from stream_norm.service.failures import FatalError
from stream_norm.service.sizes import fits
from stream_norm.service.topics import Topic

# Never null, which would mean "delete".
MARKER = b"stream-norm: the message was too large for this topic"


def to_dead_letter(message: Message, refusal: Refusal, topic: Topic) -> Outgoing:
    """The message unchanged, or as much of it as the topic takes. Our headers follow the message's own."""
    source = headers.source_of(message).encode()
    for left_out in ([], ["value"], ["value", "headers"], ["value", "headers", "key"]):
        key = None if "key" in left_out else message.key
        # A compacted topic refuses a record with no key.
        needs_key = key is None and topic.compacted
        ours: Headers = [
            (headers.SOURCE, source),
            (headers.TIMESTAMP, b"%d" % message.timestamp),
            (headers.ERROR, refusal.detail.encode()),
        ]
        if (
            altered := left_out
            + ["key-added"] * needs_key
            + ["header-names"] * isinstance(message, GarbledMessage)
        ):
            ours.append((headers.ALTERED, ",".join(altered).encode()))
        letter = (
            int(time.time() * 1000),
            source if needs_key else key,
            MARKER if "value" in left_out else message.value,
            ours if "headers" in left_out else [*message.headers, *ours],
        )
        if fits(letter, topic):
            return letter
    raise FatalError(f"topic {topic.name} takes no dead letter at all: raise its max.message.bytes")


def from_dead_letter(letter: Message) -> Message | None:
    """The message at its place in the input, with `MARKER` for a value that was left out.

    None for a record that the daemon did not write.
    """
    if (source := headers.declared_source(letter)) is None:
        return None
    topic, partition, offset = source
    first_of_ours = max(index for index, (name, _) in enumerate(letter.headers) if name == headers.SOURCE)
    altered = dict(letter.headers[first_of_ours:]).get(headers.ALTERED) or b""
    return replace(
        letter,
        topic=topic,
        partition=partition,
        offset=offset,
        timestamp=headers.declared_timestamp(letter),
        key=None if b"key-added" in altered else letter.key,
        headers=letter.headers[:first_of_ours],
    )
