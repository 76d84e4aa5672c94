"""Chooses the output's format."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from stream_norm.cli.normalize.terminal import ExplanationEncoder, TerminalEncoder, TerminalTableEncoder
from stream_norm.errors import OptionError
from stream_norm.formats.files.encoders import (
    Encoder,
    JsonLinesEncoder,
    JsonListEncoder,
    TableEncoder,
    TextEncoder,
)
from stream_norm.formats.files.entries import Contents
from stream_norm.formats.files.reading import FORMAT_BY_EXTENSION, UNSUPPORTED_EXTENSIONS, extension
from stream_norm.formats.record import check_fields

if TYPE_CHECKING:
    from stream_norm.normalizer import Normalizer

_FORMAT_BY_EXTENSION = {**FORMAT_BY_EXTENSION, ".txt": "text", ".js": None}


def named_format(arguments: argparse.Namespace, output: Path | None) -> str | None:
    """The format that the flags or the output's name ask for, checked against the other flags."""
    suffix = extension(output.name) if output else ""
    if suffix in UNSUPPORTED_EXTENSIONS and not arguments.output_format:
        raise OptionError(f"cannot write {suffix} files; name the output .csv, .jsonl or .txt")
    output_format: str | None = arguments.output_format or _FORMAT_BY_EXTENSION.get(suffix)
    if arguments.explain and output_format not in (None, "text"):
        raise OptionError(f"--explain writes text, not {output_format}")
    if arguments.fields is not None:
        check_fields(arguments.fields)
    if _wants_records(arguments) and (arguments.explain or output_format == "text"):
        raise OptionError("text has no fields; for --fields and --meta-fields, write JSON Lines or CSV")
    return output_format


def choose_encoder(
    arguments: argparse.Namespace,
    output_format: str | None,
    at_terminal: bool,
    normalizer: "Normalizer",
    contents: Contents,
) -> Encoder:
    if arguments.explain:
        return ExplanationEncoder(normalizer, arguments.lang, at_terminal)
    match output_format or _usual_format(arguments, at_terminal, contents):
        case "text":
            return TerminalEncoder() if at_terminal else TextEncoder()
        case "jsonl":
            return JsonLinesEncoder(arguments.fields)
        case "json":
            return JsonListEncoder(arguments.fields)
        case table_format:
            delimiter = "\t" if table_format == "tsv" else ","
            table = TerminalTableEncoder if at_terminal else TableEncoder
            return table(delimiter, arguments.fields, arguments.meta_fields, arguments.raw_csv)


def _usual_format(arguments: argparse.Namespace, at_terminal: bool, contents: Contents) -> str:
    if (at_terminal or contents.kind == "text") and not _wants_records(arguments):
        return "text"
    return contents.kind if contents.kind in ("csv", "tsv") else "jsonl"


def _wants_records(arguments: argparse.Namespace) -> bool:
    return bool(arguments.fields or arguments.meta_fields)
