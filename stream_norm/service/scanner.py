"""Reads a topic up to a fixed end, outside any group's rebalancing."""

import contextlib
from collections.abc import AsyncIterator

from aiokafka import AIOKafkaConsumer, TopicPartition

from stream_norm.service.batch import Message, Portion
from stream_norm.service.metrics import Metrics
from stream_norm.service.offsets import Offsets
from stream_norm.service.settings import Settings
from stream_norm.service.source import Source, create_consumer
from stream_norm.service.tasks import close_quietly, deadline


class Scanner:
    def __init__(
        self,
        consumer: AIOKafkaConsumer,
        partitions: list[TopicPartition],
        settings: Settings,
        metrics: Metrics,
    ) -> None:
        self.consumer = consumer
        self.partitions = partitions
        self.source = Source(consumer, partitions, settings, metrics)
        self._settings = settings

    async def beginnings(self) -> Offsets:
        return dict(await self.consumer.beginning_offsets(self.partitions))

    async def ends(self) -> Offsets:
        return dict(await self.consumer.end_offsets(self.partitions))

    async def read(self, starts: Offsets, ends: Offsets) -> AsyncIterator[Portion]:
        unfinished = {partition for partition, start in starts.items() if start < ends[partition]}
        self.consumer.pause(*self.partitions)
        self.source.seek({partition: starts[partition] for partition in unfinished})
        while unfinished:
            # One partition without a leader would otherwise be waited for without end.
            async with deadline(self._settings.delivery_timeout_ms, f"reading {self.partitions[0].topic}"):
                while not (
                    portions := [one for one in await self.source.next_batch() if one.partition in unfinished]
                ):
                    pass
            for portion in portions:
                end = ends[portion.partition]
                if portion.next_offset >= end:
                    unfinished.remove(portion.partition)
                    self.consumer.pause(portion.partition)
                messages = [message for message in portion.messages if message.offset < end]
                yield Portion(portion.partition, messages, min(end, portion.next_offset))

    async def message_at(self, partition: TopicPartition, offset: int) -> Message | None:
        found = None
        beginnings, ends = await self.beginnings(), await self.ends()
        if partition in ends and beginnings[partition] <= offset < ends[partition]:
            async for portion in self.read({partition: offset}, {partition: offset + 1}):
                found = next(iter(portion.messages), found)
        return found


@contextlib.asynccontextmanager
async def open_scanner(
    settings: Settings, metrics: Metrics, topic: str, partition_count: int, group: str | None = None
) -> AsyncIterator[Scanner]:
    partitions = [TopicPartition(topic, number) for number in range(partition_count)]
    consumer = create_consumer(settings, group_id=group)
    try:
        await consumer.start()
        consumer.assign(partitions)
        scanner = Scanner(consumer, partitions, settings, metrics)
        scanner.source.seek(dict.fromkeys(partitions, 0))
        consumer.pause(*partitions)
        yield scanner
    finally:
        await close_quietly(consumer.stop())
