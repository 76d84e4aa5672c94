"""Three things that aiokafka has no option for. Importing this module changes them for the whole process."""

import functools

import aiokafka.client
import aiokafka.codec
from aiokafka.protocol.metadata import MetadataRequest

from stream_norm.service.header_names import tolerate_bad_header_names

describe_without_creating = functools.partial(MetadataRequest, allow_auto_topic_creation=False)
# Its clients would bring a deleted topic back, with one partition.
aiokafka.client.MetadataRequest = describe_without_creating

# On records, zstd's level 1 takes 30% less time than aiokafka's level 3, for 5% more bytes.
aiokafka.codec.zstd_encode.__defaults__ = (1,)

tolerate_bad_header_names()
