"""A bounded queue in front of the broker, and the one place that sends and then commits."""

import asyncio
import contextlib
import time

from aiokafka import TopicPartition

from stream_norm.service.batch import Parcel, Tally
from stream_norm.service.delivery import Delivery
from stream_norm.service.metrics import Metrics
from stream_norm.service.settings import Settings
from stream_norm.service.tasks import deadline

_WAITING_BATCHES = 4
_BACKLOG_COMMIT_MS = 1000
_WAITING_BYTES = 16 * 2**20


class Outbox:
    def __init__(self, delivery: Delivery, settings: Settings, metrics: Metrics) -> None:
        self._delivery = delivery
        self._settings = settings
        self._metrics = metrics
        self._waiting: list[tuple[list[Parcel], Tally]] = []
        self._filled = asyncio.Event()
        self._emptied = asyncio.Event()
        self._finishing = False
        self._task = asyncio.create_task(self._deliver())

    async def put(self, parcels: list[Parcel], tally: Tally) -> None:
        """Waits while the broker is behind, which pauses consumption."""
        self._waiting.append((parcels, tally))
        self._filled.set()
        size = sum(tally.record_bytes for _, tally in self._waiting)
        if len(self._waiting) >= _WAITING_BATCHES or size >= _WAITING_BYTES:
            self._emptied.clear()
            await self._emptied.wait()

    async def failure(self) -> None:
        """Returns only by raising what stopped the sending."""
        await asyncio.shield(self._task)

    async def finish(self) -> None:
        """Send what is waiting and commit it, so that the next owner repeats nothing."""
        self._finishing = True
        self._filled.set()
        async with deadline(self._settings.drain_timeout_ms, "committing the last messages"):
            await self._task

    async def _deliver(self) -> None:
        commit_due = 0.0
        while self._waiting or not self._finishing:
            if not self._waiting:
                await self._wait(commit_due if self._delivery.has_uncommitted else None)
            if self._waiting:
                if not self._delivery.has_uncommitted:
                    commit_due = time.monotonic() + self._commit_interval_ms() / 1000
                await self._send_waiting()
            if time.monotonic() >= commit_due:
                await self._commit()
        await self._commit()

    def _commit_interval_ms(self) -> int:
        """A full batch means a backlog, when throughput matters more than delay."""
        is_behind = len(self._waiting[0][1].timestamps) >= self._settings.batch_size
        return max(self._settings.commit_interval_ms, _BACKLOG_COMMIT_MS if is_behind else 0)

    async def _wait(self, until: float | None) -> None:
        self._filled.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None if until is None else until - time.monotonic()):
                await self._filled.wait()

    async def _send_waiting(self) -> None:
        """Batches that waited go together, so that a distant broker costs fewer round trips."""
        batches, self._waiting = self._waiting, []
        self._emptied.set()
        merged: dict[TopicPartition, Parcel] = {}
        for parcels, _ in batches:
            for parcel in parcels:
                if (first := merged.setdefault(parcel.source, parcel)) is not parcel:
                    first.records += parcel.records
                    first.dead_letters += parcel.dead_letters
                    first.next_offset = parcel.next_offset
        with self._metrics.timed("send"):
            await self._delivery.send(merged)
        for _, tally in batches:
            self._metrics.count(tally)

    async def _commit(self) -> None:
        if self._delivery.has_uncommitted:
            with self._metrics.timed("commit"):
                await self._delivery.commit()
            self._metrics.commits += 1
