"""Single connections for one-off requests. aiokafka's clients hide why they cannot connect; these tell."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Iterable
from typing import Any

from aiokafka import errors
from aiokafka.conn import AIOKafkaConnection, collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from stream_norm.service.failures import FatalError, OutageError, describe, is_outage
from stream_norm.service.security import connection_options
from stream_norm.service.settings import Settings

Address = tuple[str, int]

# The first bytes of a TLS alert, which a plain client reads as the length of a reply.
_TLS_ALERT = 0x1503
_HANG_UPS_TO_BELIEVE = 3


@contextlib.asynccontextmanager
async def connect(settings: Settings, addresses: Iterable[Address] = ()) -> AsyncIterator[AIOKafkaConnection]:
    """A connection to the first of `addresses` that answers: by default, the bootstrap servers."""
    options, problems = connection_options(settings), []
    for host, port, *_ in addresses or collect_hosts(settings.bootstrap_servers):
        try:
            connection = await _open(host, port, options)
            break
        except (OSError, errors.KafkaError) as error:
            if cause := _lasting_cause(error, settings):
                raise FatalError(f"{host}:{port} {cause}") from None
            if not is_outage(error):
                raise
            problems.append(f"{host}:{port}: {describe(error)}")
    else:
        protocol = settings.security_protocol
        raise OutageError(f"no broker answers over {protocol} ({'; '.join(problems)})")
    try:
        yield connection
    finally:
        connection.close()


async def find_brokers(settings: Settings) -> list[str]:
    """The addresses that the brokers advertise. One is tried, since a certificate may be wrong only there."""
    async with connect(settings) as connection:
        metadata = await connection.send(MetadataRequest([]))
    addresses = [(host, port) for _, host, port, *_ in metadata.brokers]
    async with connect(settings, addresses):
        return [f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in addresses]


class _HangUpError(errors.KafkaError):  # type: ignore[misc]
    """The broker completes the handshake and then drops the first real request, every time."""


async def _open(host: str, port: int, options: dict[str, Any]) -> AIOKafkaConnection:
    for _ in range(_HANG_UPS_TO_BELIEVE):
        connection = await create_conn(host, port, **options)
        with contextlib.suppress(errors.KafkaConnectionError, errors.CorrelationIdError):
            # After refusing a token, the broker gives one empty reply before it hangs up.
            if not (await connection.send(MetadataRequest([]))).brokers:
                await connection.send(MetadataRequest([]))
            return connection
        connection.close()
        await asyncio.sleep(0.2)
    raise _HangUpError


def _lasting_cause(error: BaseException, settings: Settings) -> str | None:
    mechanism = settings.sasl_mechanism
    match error:
        case errors.SaslAuthenticationFailed() | _HangUpError() if mechanism == "OAUTHBEARER":
            return "refused the OAUTHBEARER token"
        case errors.SaslAuthenticationFailed():
            return f"refused the {mechanism} login of {settings.sasl_username}: wrong user name or password"
        case errors.UnsupportedSaslMechanismError():
            return f"does not offer the sasl_mechanism {mechanism}"
        case errors.IllegalSaslStateError():
            return "does not expect SASL: check security_protocol"
        case _HangUpError() if mechanism is None:
            return "expects a SASL login: set security_protocol to SASL_SSL or SASL_PLAINTEXT"
        case ssl.SSLCertVerificationError():
            return f"has a certificate that cannot be trusted ({error.verify_message}): check ssl_ca_file"
        case ssl.SSLError() if "ALERT" in str(error) and "CERTIFICATE" in str(error):
            return "refused the client certificate: check ssl_cert_file and ssl_key_file"
        case asyncio.IncompleteReadError() if error.expected and error.expected >> 16 == _TLS_ALERT:
            return "expects TLS: set security_protocol to SSL or SASL_SSL"
    return _lasting_cause(error.__cause__, settings) if error.__cause__ else None
