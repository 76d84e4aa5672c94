"""From a batch of messages to the records and dead letters that they produce. No I/O happens here."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from stream_norm.formats.messages import Deletion, Item, MessageError, MessageReader, Notice, Post
from stream_norm.formats.record import RecordWriter
from stream_norm.result import Result
from stream_norm.service.addressing import Addresser
from stream_norm.service.batch import GarbledMessage, Headers, Message, Parcel, Portion, Refusal, Tally
from stream_norm.service.dead_letter import to_dead_letter
from stream_norm.service.failures import describe
from stream_norm.service.headers import source_of
from stream_norm.service.health import Health
from stream_norm.service.isolation import Isolator
from stream_norm.service.metrics import Metrics
from stream_norm.service.settings import Settings
from stream_norm.service.topics import Layout

if TYPE_CHECKING:
    from stream_norm.normalizer import Normalizer

# What a message holds, why it cannot be read, or None for a tombstone.
Reading: TypeAlias = Sequence[Item] | Refusal | None

_OUTCOMES: dict[type, str] = {Post: "normalized", Deletion: "deleted", Notice: "notice"}
_GARBLED = Refusal("bad_header", "a header's name is not UTF-8, as Kafka requires")


def load_normalizer(settings: Settings) -> "Normalizer":
    # Imported here, so that /healthz already answers while torch is being imported.
    from stream_norm.normalizer import Normalizer

    return Normalizer.load(**settings.library_options())


class Processor:
    def __init__(
        self,
        normalizer: "Normalizer",
        settings: Settings,
        metrics: Metrics,
        health: Health,
        *,
        expects_failures: bool = False,
    ) -> None:
        self._normalizer = normalizer
        self._settings = settings
        self._metrics = metrics
        self._health = health
        self._reader = MessageReader(
            settings.input_format,
            settings.text_field,
            settings.id_field,
            settings.lang_field,
            settings.meta_fields,
        )
        self._writer = RecordWriter(settings.fields)
        self._isolator = Isolator(self._convert, expects_failures=expects_failures)
        self._tally = Tally()

    def warm_up(self) -> None:
        self._isolator.check_model()
        self._metrics.start_counting_words(*self._normalizer.word_counts())

    def process(self, portions: list[Portion], layout: Layout) -> tuple[list[Parcel], Tally]:
        with self._metrics.timed("read"):
            # A tombstone is passed on even so: replayed later, it could delete a newer post.
            readings = [
                [
                    _GARBLED if type(one) is GarbledMessage and one.value is not None else self.read(one)
                    for one in portion.messages
                ]
                for portion in portions
            ]
        return self.produce(portions, readings, layout, [])

    def read(self, message: Message) -> Reading:
        if message.value is None:
            return None
        try:
            return self._reader.read(message.value)
        except MessageError as error:
            return Refusal(error.reason, str(error))
        except MemoryError:
            raise
        except Exception as error:
            return Refusal("reader_error", f"reading the message raised {describe(error)}")

    def produce(
        self, portions: list[Portion], readings: list[list[Reading]], layout: Layout, marks: Headers
    ) -> tuple[list[Parcel], Tally]:
        """`readings` run parallel to each portion's messages, and `marks` are headers for every record."""
        self._tally = tally = Tally()
        every_reading = itertools.chain.from_iterable(readings)
        items = [
            item for found in every_reading if found and not isinstance(found, Refusal) for item in found
        ]
        values = self._isolator(items)
        self._metrics.count_words(*self._normalizer.word_counts())

        def refuse(parcel: Parcel, message: Message, refusal: Refusal) -> None:
            parcel.dead_letters.append(to_dead_letter(message, refusal, layout.dead_letters))
            tally.refusals.append((source_of(message), refusal))

        parcels, done = [], 0
        delivered: list[Item] = []
        for portion, its_readings in zip(portions, readings, strict=True):
            parcel = Parcel(portion.partition, portion.next_offset)
            addresser = Addresser(portion, layout.output, self._settings, marks)
            for message, found in zip(portion.messages, its_readings, strict=True):
                if isinstance(found, Refusal):
                    refuse(parcel, message, found)
                    continue
                held = found or ()
                own = (None,) if found is None else values[done : (done := done + len(held))]
                records = addresser.address(message, held, own)
                if isinstance(records, Refusal):
                    refuse(parcel, message, records)
                    continue
                parcel.records += records
                if held:
                    delivered += held
                else:
                    tally.outcomes["tombstone" if found is None else "skipped"] += 1
            tally.timestamps += [message.timestamp for message in portion.messages]
            parcels.append(parcel)
        tally.outcomes.update(
            {_OUTCOMES[kind]: count for kind, count in Counter(map(type, delivered)).items()}
        )
        return parcels, tally

    def _convert(self, items: list[Item]) -> list[bytes]:
        posts = [item for item in items if type(item) is Post]
        with self._health.computing():
            with self._metrics.timed("normalize"):
                results = self._normalize(posts)
            with self._metrics.timed("encode"):
                values = self._writer.encode(items, results)
        self._tally.record_bytes += sum(map(len, values))
        self._tally.edits.update([edit.stage for result in results for edit in result.edits])
        return values

    def _normalize(self, posts: list[Post]) -> list[Result]:
        return self._normalizer.normalize_batch(
            [post.text for post in posts],
            langs=[post.lang or self._settings.lang for post in posts],
            entities=[post.entities for post in posts],
        )
