"""Gathers the settings from flags, the environment and a TOML file, and reports every error at once."""

import argparse
import difflib
import os
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from stream_norm.errors import OptionError
from stream_norm.service.setting_values import choices
from stream_norm.service.settings import ENV_PREFIX, Settings

_CONFIG_VARIABLE = f"{ENV_PREFIX}CONFIG"
_MAX_FILE_BYTES = 2**20


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        f"Each flag is also an environment variable ({ENV_PREFIX}INPUT_TOPIC) and a key in the "
        "--config file (input_topic), in that order of precedence."
    )
    parser.add_argument("--config", metavar="FILE", help=f"A TOML file of settings. Also {_CONFIG_VARIABLE}.")
    for name, field in Settings.model_fields.items():
        shown = "" if field.default in (None, ()) else f" [{default_text(field)}]"
        options: dict[str, Any] = {"default": argparse.SUPPRESS, "help": f"{field.description}{shown}"}
        if field.annotation is bool:
            # `--lowercase`, `--lowercase false` and `--no-lowercase` are all typed.
            options |= {"nargs": "?", "const": True, "metavar": "true|false"}
            negative = _flag(f"no_{name}")
            parser.add_argument(
                negative,
                dest=name,
                action="store_false",
                default=argparse.SUPPRESS,
                help=f"The same as {_flag(name)} false.",
            )
        elif field.annotation == tuple[str, ...]:
            options |= {"action": "append", "metavar": "A,B"}
        else:
            options["metavar"] = "|".join(choices(field.annotation)) or name.rpartition("_")[2].upper()
        parser.add_argument(_flag(name), **options)
    _keep_unknown_flags(parser)


def default_text(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, tuple):
        return ",".join(field.default)
    return str(field.default).lower() if isinstance(field.default, bool) else str(field.default)


def load_settings(arguments: argparse.Namespace) -> Settings:
    problems = [*_unknown_flags(arguments.unknown), *_misspelt_variables()]
    file = arguments.config or os.environ.get(_CONFIG_VARIABLE)
    filed = _read_file(Path(file).expanduser(), problems) if file else {}
    flags: dict[str, Any] = {
        name: ",".join(value) if isinstance(value, list) else value
        for name, value in vars(arguments).items()
        if name in Settings.model_fields
    }
    # pydantic-settings ranks its arguments above the environment, and the file must come below it.
    in_environment = {name.upper() for name in os.environ}
    filed = {name: value for name, value in filed.items() if _variable(name) not in in_environment}
    try:
        settings = Settings(**filed | flags)
    except ValidationError as failure:
        problems += [_word(str(error["loc"][0]), error["type"], error["msg"]) for error in failure.errors()]
    if len(problems) > 1:
        raise OptionError("\n  ".join([f"{len(problems)} problems with the settings:", *problems]))
    if problems:
        raise OptionError(problems[0])
    return settings


def unknown_variables() -> list[str]:
    known = {_CONFIG_VARIABLE, *map(_variable, Settings.model_fields)}
    return sorted(
        name for name in os.environ if name.upper().startswith(ENV_PREFIX) and name.upper() not in known
    )


def _keep_unknown_flags(parser: argparse.ArgumentParser) -> None:
    """argparse would stop at them, and print the value too, which may be a password."""
    parse: Any = parser.parse_known_args

    def parse_all(*given: Any) -> tuple[argparse.Namespace, list[str]]:
        arguments, unknown = parse(*given)
        arguments.unknown = unknown
        return arguments, []

    parser.parse_known_args = parse_all  # type: ignore[assignment, method-assign]


def _unknown_flags(words: Sequence[str]) -> Iterator[str]:
    flags = [word.partition("=")[0] for word in words if word.startswith("--")]
    for flag in flags:
        near = _nearest(flag[2:], [*Settings.model_fields, "config"])
        yield f"{flag} is not a flag" + (f": did you mean {_flag(near)}?" if near else "")
    if words and not flags:
        yield "a value has no flag before it: see --help"


def _misspelt_variables() -> Iterator[str]:
    """Others may be someone else's: Kubernetes sets STREAM_NORM_SERVICE_HOST for a Service of this name."""
    for name in unknown_variables():
        if near := _nearest(name[len(ENV_PREFIX) :]):
            yield f"{name} is not a setting: did you mean {_variable(near)}?"


def _read_file(path: Path, problems: list[str]) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_FILE_BYTES + 1)
        if len(text) > _MAX_FILE_BYTES:
            raise OptionError(f"{path} is too large to be a settings file")
        table = tomllib.loads(text)
    except UnicodeDecodeError:
        raise OptionError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise OptionError(f'{path} is not TOML: {error}; write lines like input_topic = "posts"') from None
    except RecursionError:
        raise OptionError(f"{path} is nested too deeply to be a settings file") from None
    except OSError as error:
        raise OptionError(f"cannot read the settings file {path}: {error.strerror}") from None
    found: dict[str, Any] = {}
    for key, value in table.items():
        name = _as_name(key)
        if isinstance(value, dict):
            problems.append(f"{path}: [{key}] is a table, and the settings belong at the top of the file")
        elif name in found:
            problems.append(f"{path}: {name} is given twice")
        elif name in Settings.model_fields:
            found[name] = value
        else:
            near = _nearest(name)
            problems.append(f"{path}: {key} is not a setting" + (f": did you mean {near}?" if near else ""))
    return found


def _word(name: str, kind: str, message: str) -> str:
    if kind == "missing":
        return f"{name} is required: give {_flag(name)}, {_variable(name)}, or a key in the --config file"
    if kind == "path_not_file":
        return f"{name} names a file that does not exist"
    message = message.removeprefix("Value error, ").removeprefix(f"{name} ")
    if message.startswith(("Input ", "String ")):
        message = message.partition(" ")[2]
    return f"{name}: {message}"


def _nearest(typed: str, names: Iterable[str] = Settings.model_fields) -> str | None:
    return next(iter(difflib.get_close_matches(_as_name(typed), names, n=1, cutoff=0.75)), None)


def _as_name(typed: str) -> str:
    return typed.strip().lower().replace("-", "_").replace(" ", "_")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _variable(name: str) -> str:
    return f"{ENV_PREFIX}{name.upper()}"
