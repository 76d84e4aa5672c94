"""One life of the Kafka clients: join the group, then fetch, compute, send and commit until told to stop.

Nothing is repaired in place. After any failure the session is dropped, and the next one starts again from
the committed offsets.
"""

import asyncio
import contextlib
from concurrent.futures import Executor
from dataclasses import dataclass, field

import structlog
from aiokafka.errors import KafkaError

from stream_norm.service.connection import find_brokers
from stream_norm.service.delivery import Delivery, create_delivery
from stream_norm.service.failures import OutageError
from stream_norm.service.health import Health
from stream_norm.service.membership import Membership, Tenure
from stream_norm.service.metrics import Metrics
from stream_norm.service.outbox import Outbox
from stream_norm.service.processor import Processor
from stream_norm.service.settings import Settings
from stream_norm.service.source import Source
from stream_norm.service.summary import Summary
from stream_norm.service.tasks import race
from stream_norm.service.topics import Layout, survey

log = structlog.get_logger()

_TICK_SECONDS = 0.2
_LAG_SECONDS = 1.0


@dataclass(frozen=True)
class Station:
    """What outlives a session."""

    settings: Settings
    processor: Processor
    worker: Executor  # the model's one thread, which keeps the event loop free for heartbeats
    health: Health
    metrics: Metrics
    summary: Summary
    brokers: list[str] = field(default_factory=list)  # as last seen

    def current_settings(self) -> Settings:
        """With every known broker as a way in, so that losing the one that was named is no outage."""
        servers = dict.fromkeys([*self.settings.bootstrap_servers.split(","), *self.brokers])
        return self.settings.model_copy(update={"bootstrap_servers": ",".join(servers)})


class Session:
    def __init__(self, station: Station) -> None:
        self._station = station
        self._settings = station.current_settings()
        self._stop = asyncio.Event()
        self._layout: Layout

    async def run(self, delay_seconds: float) -> None:
        """Returns after a stop, with everything that was sent also committed."""
        ticking = asyncio.create_task(self._tick())
        membership = Membership(self._settings)
        try:
            await race(self._connect(membership, delay_seconds), self._stop.wait())
            while not self._stop.is_set():
                async with membership.tenure() as tenure:
                    if tenure:
                        await self._serve(membership, tenure)
                await race(membership.wait_for_tenure(), self._stop.wait())
        finally:
            self._station.health.is_consuming = False
            await membership.leave()
            ticking.cancel()

    async def _connect(self, membership: Membership, delay_seconds: float) -> None:
        await asyncio.sleep(delay_seconds)
        self._station.brokers[:] = await find_brokers(self._settings)
        self._settings = self._station.current_settings()
        self._layout = await survey(self._settings)
        for topic in (self._layout.output, self._layout.dead_letters):
            if topic.compacted:
                log.info("topic_is_compacted", topic=topic.name, effect="records with no key are given one")
        await membership.join()

    async def _serve(self, membership: Membership, tenure: Tenure) -> None:
        """Until a rebalance, a stop, or a change to the topics that we write."""
        settings, metrics, consumer = self._settings, self._station.metrics, membership.consumer
        log.info("partitions_assigned", partitions=[number for _, number in tenure.partitions])
        self._station.health.is_consuming = False
        metrics.rebalances.inc()
        metrics.partitions.set(len(tenure.partitions))
        source = Source(consumer, tenure.partitions, settings, metrics)
        delivery = create_delivery(settings, self._layout, tenure.partitions, consumer, settings.group_id)
        outbox = Outbox(delivery, settings, metrics)
        try:
            await race(
                self._pump(source, delivery, outbox, self._layout),
                outbox.failure(),
                self._watch_topics(membership, owns_partitions=bool(tenure.partitions)),
                self._report_lag(source, delivery),
                tenure.revoked.wait(),
                self._stop.wait(),
            )
        finally:
            metrics.lag.clear()
            metrics.partitions.set(0)
            async with contextlib.aclosing(delivery):
                await outbox.finish()

    async def _pump(self, source: Source, delivery: Delivery, outbox: Outbox, layout: Layout) -> None:
        station, loop = self._station, asyncio.get_running_loop()
        await delivery.start()
        delivery.committed |= await source.resume(self._settings.group_id)
        station.health.is_consuming = True
        while True:
            if portions := await source.next_batch():
                parcels, tally = await loop.run_in_executor(
                    station.worker, station.processor.process, portions, layout
                )
                await outbox.put(parcels, tally)

    async def _watch_topics(self, membership: Membership, *, owns_partitions: bool) -> None:
        """Returns when they have changed."""
        layout = self._layout
        while self._layout == layout:
            await asyncio.sleep(self._settings.metadata_refresh_ms / 1000)
            try:
                self._layout = await survey(self._settings)
                await membership.claim_added_partitions(self._layout.input_partitions)
            except (OutageError, KafkaError, OSError):
                # With partitions, fetching tells better whether Kafka is there: only one broker may be away.
                if not owns_partitions:
                    raise
        log.info(
            "topics_changed", output=vars(self._layout.output), dead_letters=vars(self._layout.dead_letters)
        )

    async def _report_lag(self, source: Source, delivery: Delivery) -> None:
        while True:
            await asyncio.sleep(_LAG_SECONDS)
            ends = await source.ends()
            lags = {
                place: max(0, ends[place] - done)
                for place, done in delivery.committed.items()
                if place in ends
            }
            for place, lag in lags.items():
                self._station.metrics.lag.labels(*place).set(lag)
            self._station.summary.lag = sum(lags.values())

    async def _tick(self) -> None:
        while True:
            self._station.health.beat()
            self._station.summary.log_if_due()
            if self._station.health.stop_requested:
                self._stop.set()
            await asyncio.sleep(_TICK_SECONDS)
