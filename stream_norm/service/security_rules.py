"""Which security settings go together. One that would be ignored is refused: its user expects protection."""

from collections.abc import Mapping
from typing import Any

_WITH_PASSWORD = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_TLS = ("security_protocol", ("SSL", "SASL_SSL"))
_SASL = ("security_protocol", ("SASL_PLAINTEXT", "SASL_SSL"))
_PASSWORD = ("sasl_mechanism", _WITH_PASSWORD)
_TOKEN = ("sasl_mechanism", ("OAUTHBEARER",))

# Each setting has a use only when an earlier one has one of these values.
_USED_WHEN = {
    "ssl_ca_file": _TLS,
    "ssl_cert_file": _TLS,
    "sasl_mechanism": _SASL,
    "sasl_username": _PASSWORD,
    "sasl_password": _PASSWORD,
    "sasl_password_file": _PASSWORD,
    "sasl_token_provider": _TOKEN,
    "sasl_token_file": _TOKEN,
}
_REQUIRED = ("sasl_mechanism", "sasl_username", "sasl_password_file", "sasl_token_file")
_ALTERNATIVES = {
    "ssl_key_password_file": "ssl_key_password",
    "sasl_password_file": "sasl_password",
    "sasl_token_file": "sasl_token_provider",
}


def check_security(name: str, value: Any, earlier: Mapping[str, Any]) -> None:
    """`earlier` holds the settings declared before this one, less those that were themselves refused."""
    alternative = _ALTERNATIVES.get(name)
    if value is not None and alternative and earlier.get(alternative) is not None:
        raise ValueError(f"cannot be given together with {alternative}")
    if value is not None and name.startswith("ssl_key") and earlier.get("ssl_cert_file", "refused") is None:
        raise ValueError("has no use without ssl_cert_file")
    if name not in _USED_WHEN or _USED_WHEN[name][0] not in earlier:
        return
    switch, choices = _USED_WHEN[name]
    if earlier[switch] not in choices:
        if value is not None:
            raise ValueError(f"has no use unless {switch} is {' or '.join(choices)}")
    elif value is None and name in _REQUIRED and not (alternative and earlier.get(alternative, "refused")):
        either = f", unless {alternative} is given" if alternative else ""
        raise ValueError(f"is required when {switch} is {earlier[switch]}{either}")
