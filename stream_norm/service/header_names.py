"""Reads past a header name that is not UTF-8, which brokers accept and aiokafka cannot decode.

The compiled reader does all the work until it fails. Then the rest of that fetch is read in Python.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords, _MemoryRecordsPy

from stream_norm.service.batch import GarbledMessage, Message


class _LenientBytes(bytearray):
    """aiokafka's Python reader decodes each name from a slice of its buffer."""

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _LenientBytes(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> str:
        return super().decode(encoding, errors)


class _LenientBatch(_DefaultRecordBatchPy):  # type: ignore[misc]
    _buffer: bytearray

    def __iter__(self) -> "_LenientBatch":
        super().__iter__()  # decompresses
        self._buffer = _LenientBytes(self._buffer)
        return self


class _Batches:
    """One partition's share of a fetch, which can be read a second time."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        batches = MemoryRecords(data)
        self.has_next, self.next_batch = batches.has_next, batches.next_batch
        self.size_in_bytes = batches.size_in_bytes

    def read_leniently_from(self, offset: int) -> None:
        batches, rest = _MemoryRecordsPy(self._data), deque[_LenientBatch]()
        while batches.has_next():
            data = batches._next_slice
            if batches.next_batch().next_offset > offset:
                rest.append(_LenientBatch(data))
        self.has_next, self.next_batch = lambda: bool(rest), rest.popleft


class _Messages(fetcher.PartitionRecords):  # type: ignore[misc]
    _records_iterator: Iterator[Message]

    def __next__(self) -> Message:
        try:
            return next(self._records_iterator)
        except UnicodeDecodeError:
            self._records.read_leniently_from(self.next_fetch_offset)
            self._records_iterator = map(_with_valid_names, self._unpack_records())
            return next(self._records_iterator)


def _with_valid_names(message: Message) -> Message:
    headers = tuple(
        (name.encode(errors="surrogateescape").decode(errors="replace"), value)
        for name, value in message.headers
    )
    if headers == tuple(message.headers):
        return message
    return GarbledMessage(**vars(message) | {"headers": headers})


def tolerate_bad_header_names() -> None:
    fetcher.MemoryRecords, fetcher.PartitionRecords = _Batches, _Messages
