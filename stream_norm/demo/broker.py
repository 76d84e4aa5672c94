"""librdkafka's built-in cluster: a broker on loopback that needs neither Java nor Docker."""

from collections.abc import Iterable

from confluent_kafka import OFFSET_BEGINNING, Consumer, Message, Producer, TopicPartition

_QUIET = {"log_level": 3}
_PATIENCE_SECONDS = 30


class EmbeddedBroker:
    """Lives as long as this object. Only partition 0 is used, so that everything stays in order."""

    def __init__(self, input_topic: str, result_topics: Iterable[str]) -> None:
        self._input_topic = input_topic
        self._producer = Producer({"test.mock.num.brokers": 1, "linger.ms": 0, **_QUIET})
        results = [TopicPartition(topic, 0, OFFSET_BEGINNING) for topic in result_topics]
        # This broker has no request for creating a topic: one appears when it is first named.
        for topic in (input_topic, *(place.topic for place in results)):
            [broker] = self._producer.list_topics(topic, _PATIENCE_SECONDS).brokers.values()
        self.address = f"{broker.host}:{broker.port}"
        reader = {"bootstrap.servers": self.address, "group.id": "demo-reader", "enable.auto.commit": False}
        self._consumer = Consumer({**reader, "fetch.wait.max.ms": 20, **_QUIET})
        self._consumer.assign(results)

    def send(self, value: bytes) -> None:
        self._producer.produce(self._input_topic, value, partition=0)
        self._producer.flush(_PATIENCE_SECONDS)

    def receive(self, seconds: float) -> Message | None:
        message = self._consumer.poll(seconds)
        return message if message is not None and message.error() is None else None

    def close(self) -> None:
        self._consumer.close()
