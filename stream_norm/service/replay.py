"""Processes dead letters again, through the daemon's own processor and delivery."""

import contextlib
from collections import Counter
from collections.abc import Sequence

import structlog
from aiokafka import TopicPartition

from stream_norm.formats.messages import Deletion, Item, Post
from stream_norm.service import headers
from stream_norm.service.batch import Message, Portion, Refusal
from stream_norm.service.dead_letter import MARKER, from_dead_letter
from stream_norm.service.deletions import Deletions
from stream_norm.service.delivery import Delivery, create_delivery
from stream_norm.service.health import Health
from stream_norm.service.metrics import Metrics
from stream_norm.service.offsets import Offsets
from stream_norm.service.processor import Processor, Reading, load_normalizer
from stream_norm.service.scanner import Scanner, open_scanner
from stream_norm.service.settings import Settings
from stream_norm.service.summary import Summary
from stream_norm.service.tasks import run_isolated
from stream_norm.service.topics import Layout, survey

log = structlog.get_logger()

_LOST = Refusal(
    "original_expired", "the dead letter holds only a marker, and the input no longer has the message"
)
_UNVERIFIED = Refusal(
    "unverified",
    "the topics no longer reach back to this message, so a deletion of it may have expired; "
    "replay --include-unverified takes that risk",
)


def replay(settings: Settings, *, include_unverified: bool) -> None:
    run_isolated(_open_and_replay(settings, include_unverified))


async def _open_and_replay(settings: Settings, include_unverified: bool) -> None:
    layout = await survey(settings, create=False)
    metrics = Metrics(Summary(settings.summary_interval_ms))
    health = Health(settings.stall_timeout_ms)
    # The posts that the model fails on gather here, so their share says nothing about the model.
    processor = Processor(load_normalizer(settings), settings, metrics, health, expects_failures=True)
    processor.warm_up()
    group = f"{settings.group_id}.replay.{settings.input_topic}"
    async with (
        open_scanner(
            settings, metrics, settings.dead_letter_topic, layout.dead_letters.partitions, group
        ) as letters,
        open_scanner(settings, metrics, settings.input_topic, layout.input_partitions) as inputs,
        open_scanner(settings, metrics, settings.output_topic, layout.output.partitions) as outputs,
        contextlib.aclosing(
            create_delivery(settings, layout, letters.partitions, letters.consumer, group)
        ) as delivery,
    ):
        await delivery.start()
        starts, ends = await letters.source.resume(group), await letters.ends()
        job = _Replay(settings, layout, processor, delivery, inputs)
        if starts != ends:
            async for portion in letters.read(starts, ends):
                await job.watch(portion)
            log.info("looking_for_deletions", topics=[settings.input_topic, settings.output_topic])
            await job.search(outputs, include_unverified)
            async for portion in letters.read(starts, ends):
                await job.replay(portion)
    log.info("replay_finished", **job.counts)


class _Replay:
    def __init__(
        self, settings: Settings, layout: Layout, processor: Processor, delivery: Delivery, inputs: Scanner
    ) -> None:
        self._input_topic = settings.input_topic
        self._layout = layout
        self._processor = processor
        self._delivery = delivery
        self._inputs = inputs
        self._searched_to: Offsets = {}
        self._trust_missing_history = False
        self._deletions = Deletions(settings.input_topic, output_is_compacted=layout.output.compacted)
        self.counts = Counter(dict.fromkeys(("replayed", "withheld_posts", "still_dead", "not_ours"), 0))

    async def watch(self, letters: Portion) -> None:
        for message in await self._originals(letters):
            self._deletions.watch(message, _items(self._read(message)))

    async def search(self, outputs: Scanner, include_unverified: bool) -> None:
        self._searched_to = await self._inputs.beginnings()
        self._deletions.see_trimmed(number for (_, number), start in self._searched_to.items() if start)
        await self._search_input()
        beginnings = await outputs.beginnings()
        async for portion in outputs.read(beginnings, await outputs.ends()):
            for record in portion.messages:
                self._deletions.see_output(record)
        output_is_whole = not any(beginnings.values()) and not self._layout.output.compacted
        self._trust_missing_history = include_unverified or output_is_whole

    async def replay(self, letters: Portion) -> None:
        messages = await self._originals(letters)
        self.counts["not_ours"] += len(letters.messages) - len(messages)
        await self._search_input()
        work = [(message, self._without_deleted(message)) for message in messages]
        refused = await self._write(letters, work)
        self.counts["still_dead"] += refused
        self.counts["replayed"] += sum(found != [] for _, found in work) - refused

        # The daemon may have passed a deletion on just before we wrote its post, so those are said again.
        await self._search_input()
        late: list[tuple[Message, Reading]] = []
        for message, found in work:
            posts = [item for item in _items(found) if isinstance(item, Post)]
            tombstoned = [post for post in posts if self._deletions.has_tombstone(message, post)]
            deleted = [post for post in posts if self._deletions.is_deleted(post) or post in tombstoned]
            late += [(message, [Deletion(post.id)]) for post in deleted if post.id]
            late += [(message, None)] * bool(tombstoned)
        if late:
            await self._write(letters, late)

    async def _originals(self, letters: Portion) -> list[Message]:
        """Letters from another input that shares the topic are left to that input's own replay."""
        messages = []
        for message in map(from_dead_letter, letters.messages):
            if message is not None and message.topic == self._input_topic:
                if message.value == MARKER:
                    place = TopicPartition(message.topic, message.partition)
                    message = await self._inputs.message_at(place, message.offset) or message
                messages.append(message)
        return messages

    async def _search_input(self) -> None:
        ends = await self._inputs.ends()
        async for portion in self._inputs.read(self._searched_to, ends):
            for message in portion.messages:
                self._deletions.see_input(message, _items(self._processor.read(message)))
        self._searched_to = ends

    def _read(self, message: Message) -> Reading:
        return _LOST if message.value == MARKER else self._processor.read(message)

    def _without_deleted(self, message: Message) -> Reading:
        found, deletions = self._read(message), self._deletions
        if found is None or isinstance(found, Refusal):
            return found
        superseded = len(found) == 1 and deletions.is_superseded(message)
        kept = [
            item
            for item in found
            if not isinstance(item, Post)
            or not (superseded or deletions.is_deleted(item) or deletions.has_tombstone(message, item))
        ]
        is_verified = self._trust_missing_history or deletions.input_reaches_back_to(message)
        if not is_verified and any(isinstance(item, Post) for item in kept):
            return _UNVERIFIED
        self.counts["withheld_posts"] += len(found) - len(kept)
        return kept

    async def _write(self, letters: Portion, work: list[tuple[Message, Reading]]) -> int:
        """Sends and commits. Returns how many messages became dead letters again."""
        by_source: dict[int, list[tuple[Message, Reading]]] = {}
        for pair in work:
            by_source.setdefault(pair[0].partition, []).append(pair)
        # With nothing to send there is still an offset to commit.
        groups = by_source or {0: []}
        portions = [
            Portion(
                TopicPartition(self._input_topic, number),
                [message for message, _ in pairs],
                letters.next_offset,
            )
            for number, pairs in groups.items()
        ]
        readings = [[found for _, found in pairs] for pairs in groups.values()]
        parcels, tally = self._processor.produce(
            portions, readings, self._layout, [(headers.REPLAYED, b"true")]
        )
        for parcel in parcels:
            await self._delivery.send({letters.partition: parcel})
        await self._delivery.commit()
        return len(tally.refusals)


def _items(found: Reading) -> Sequence[Item]:
    return () if found is None or isinstance(found, Refusal) else found
