"""Finds the topics, creates those that we write, and learns what they accept."""

from dataclasses import dataclass
from typing import Any

import structlog
from aiokafka import errors
from aiokafka.conn import AIOKafkaConnection
from aiokafka.protocol.admin import CreateTopicsRequest, DescribeConfigsRequest
from aiokafka.protocol.produce import ProduceRequest

from stream_norm.service.client_patches import describe_without_creating
from stream_norm.service.connection import connect
from stream_norm.service.failures import FatalError, OutageError
from stream_norm.service.settings import Settings

log = structlog.get_logger()

_TOPIC_RESOURCE = 2
_NO_SUCH_PARTITION = 2**31 - 1
_NO_LIMIT = 2**63 - 1


class MissingTopicError(OutageError):
    """The input topic does not exist yet."""


@dataclass(frozen=True)
class Topic:
    """A topic that we write. The defaults are the broker's."""

    name: str
    partitions: int
    compacted: bool = False
    max_batch_bytes: int = 1_048_588
    keeps_compression: bool = True  # otherwise the broker measures a batch after recompressing it
    max_past_ms: int = _NO_LIMIT
    max_future_ms: int = _NO_LIMIT


@dataclass(frozen=True)
class Layout:
    input_partitions: int
    output: Topic
    dead_letters: Topic


async def survey(settings: Settings, *, create: bool = True) -> Layout:
    written = [settings.output_topic, settings.dead_letter_topic]
    async with connect(settings) as connection:
        metadata = await connection.send(describe_without_creating([settings.input_topic, *written]))
        partitions = {name: _replicas(name, code, found) for code, name, _, found in metadata.topics}
        if not create and (absent := [name for name, found in partitions.items() if not found]):
            raise FatalError(f"no topic is named {' or '.join(absent)}: use the daemon's own settings")
        if not (model := partitions[settings.input_topic]):
            raise MissingTopicError(f"the input topic {settings.input_topic} does not exist")
        counts = {name: len(partitions[name] or model) for name in written}
        if missing := [name for name in written if not partitions[name]]:
            await _create(settings, metadata, missing, len(model), replicas=len(model[0]))
        try:
            configs = await _configs(connection, written)
        except errors.IncompatibleBrokerVersion:
            # The demo's broker, and some services that imitate Kafka, have neither configs nor ACLs.
            configs = {name: {} for name in written}
        else:
            await _check_writable(connection, written)
    return Layout(len(model), *(_topic(name, counts[name], configs[name]) for name in written))


def _replicas(name: str, code: int, found: list[tuple[Any, ...]]) -> list[list[int]]:
    """Each partition's replicas: none for a missing topic."""
    error = errors.for_code(code)
    if error not in (errors.NoError, errors.UnknownTopicOrPartitionError):
        raise error(name)
    return [replicas for _, _, _, replicas, *_ in found]


async def _create(
    settings: Settings, metadata: Any, names: list[str], partitions: int, replicas: int
) -> None:
    topics: list[Any] = [(name, partitions, replicas, [], []) for name in names]
    controller = [(host, port) for node, host, port, *_ in metadata.brokers if node == metadata.controller_id]
    async with connect(settings, controller) as connection:
        response = await connection.send(CreateTopicsRequest(topics, settings.request_timeout_ms, False))
    for name, code, message in response.topic_errors:
        error = errors.for_code(code)
        if error is errors.NoError:
            log.info("topic_created", topic=name, partitions=partitions, replication_factor=replicas)
        elif error is errors.TopicAuthorizationFailedError:
            raise FatalError(f"topic {name} does not exist: create it, or grant the Create ACL for it")
        elif error.retriable or error is errors.InvalidReplicationFactorError:
            raise OutageError(f"cannot create topic {name} yet: {message}")
        elif error is not errors.TopicAlreadyExistsError:
            raise FatalError(f"cannot create topic {name}: {message}")


async def _configs(connection: AIOKafkaConnection, names: list[str]) -> dict[str, dict[str, str]]:
    response = await connection.send(
        DescribeConfigsRequest([(_TOPIC_RESOURCE, name, None) for name in names])
    )
    configs = {}
    for code, _, _, name, entries in response.resources:
        error = errors.for_code(code)
        if error is errors.TopicAuthorizationFailedError:
            # Guessing is not safe: on a compacted topic, records would silently replace each other.
            raise FatalError(f"not authorized for topic {name}: it needs the DescribeConfigs ACL")
        if error is not errors.NoError:
            raise error(name)
        configs[name] = {key: value for key, value, *_ in entries if value is not None}
    return configs


async def _check_writable(connection: AIOKafkaConnection, names: list[str]) -> None:
    """Finds a missing ACL now, not at the first dead letter: the broker checks it before the partition."""
    nothing = [(name, [(_NO_SUCH_PARTITION, b"")]) for name in names]
    request = ProduceRequest(transactional_id=None, required_acks=1, timeout=1000, topics=nothing)
    for name, [(_, code, *_)] in (await connection.send(request)).topics:
        if errors.for_code(code) is errors.TopicAuthorizationFailedError:
            raise FatalError(f"not authorized for topic {name}: it needs the Write ACL")


def _topic(name: str, partitions: int, config: dict[str, str]) -> Topic:
    return Topic(
        name,
        partitions,
        compacted="compact" in config.get("cleanup.policy", ""),
        max_batch_bytes=int(config.get("max.message.bytes", Topic.max_batch_bytes)),
        keeps_compression=config.get("compression.type", "producer") in ("producer", "zstd"),
        max_past_ms=int(config.get("message.timestamp.before.max.ms", _NO_LIMIT)),
        max_future_ms=int(config.get("message.timestamp.after.max.ms", _NO_LIMIT)),
    )
