"""Whether a topic will take a record. One that it refuses would poison the producer."""

from aiokafka.record.default_records import DefaultRecordBatch, DefaultRecordBatchBuilder

from stream_norm.service.batch import Outgoing
from stream_norm.service.topics import Topic

_LARGEST_BATCH = 1_000_000
_RECORD_FORMAT = 2


def safe_batch_bytes(topic: Topic) -> int:
    """A size that is accepted even if compression makes the batch a little larger."""
    return min(_LARGEST_BATCH, _with_margin(topic.max_batch_bytes))


def fits(record: Outgoing, topic: Topic) -> bool:
    """The broker's limit applies after compression, so a record may fit though it is larger."""
    batch = DefaultRecordBatchBuilder(_RECORD_FORMAT, DefaultRecordBatch.CODEC_ZSTD, False, -1, -1, 0, 0)
    batch.append(0, *record)
    if batch.size() <= _with_margin(topic.max_batch_bytes):
        return True
    return topic.keeps_compression and len(batch.build()) <= topic.max_batch_bytes


def _with_margin(limit: int) -> int:
    return limit - limit // 64 - 64
