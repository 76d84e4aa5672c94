"""A group's committed offsets."""

from collections.abc import Iterable

from aiokafka import TopicPartition, errors
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.coordination import FindCoordinatorRequest

from stream_norm.service.connection import connect
from stream_norm.service.settings import Settings

Offsets = dict[TopicPartition, int]

_GROUP_COORDINATOR = 0


async def committed_offsets(settings: Settings, group: str, partitions: Iterable[TopicPartition]) -> Offsets:
    """Partitions with no commit are left out.

    `AIOKafkaConsumer.committed` ignores an error for the whole group, as from a coordinator that is still
    loading. It then reports "no commit", and the topic would be processed again from its start.
    """
    wanted = [(topic, [number]) for topic, number in partitions]
    async with connect(settings) as connection:
        coordinator = await connection.send(FindCoordinatorRequest(group, _GROUP_COORDINATOR))
    _check(coordinator.error_code, group)
    async with connect(settings, [(coordinator.host, coordinator.port)]) as connection:
        response = await connection.send(OffsetFetchRequest(group, wanted))
    _check(response.error_code, group)
    offsets = {}
    for topic, found in response.topics:
        for number, offset, _, code in found:
            _check(code, topic)
            if offset >= 0:
                offsets[TopicPartition(topic, number)] = offset
    return offsets


def _check(code: int, subject: str) -> None:
    if code:
        raise errors.for_code(code)(subject)
