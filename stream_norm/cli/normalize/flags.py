"""The command's flags."""

import argparse
import io
from typing import get_args

from stream_norm.cli.library_flags import add_library_flags
from stream_norm.formats.files.entries import FileFormat
from stream_norm.formats.record import FIELDS

OUTPUT_FORMATS = ("text", "jsonl", "json", "csv", "tsv")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="TEXT_OR_FILE", help="Posts or files. None, or -, reads standard input."
    )
    _add_reading(parser)
    _add_writing(parser)
    add_library_flags(parser)


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--text", action="store_true", help="Take every argument as a post, even one that names a file.")
    add(
        "--input-format",
        choices=get_args(FileFormat),
        default="auto",
        help="Unset: told from the file's name and first line.",
    )
    add("--encoding", type=_encoding, default="utf-8", help="The input's encoding. Unset: UTF-8.")
    where = "a dotted path in JSON, or a column's name or number"
    add("--text-field", metavar="FIELD", help=f"Where the text is: {where}.")
    add("--id-field", metavar="FIELD", help="Where the id is.")
    add("--lang-field", metavar="FIELD", help="Where the language is.")
    add(
        "--meta-fields",
        type=_names,
        action="extend",
        default=[],
        metavar="A,B",
        help="Fields to carry into meta.",
    )
    add("--lang", metavar="CODE", help="The language of posts that declare none.")
    add("--delimiter", type=_delimiter, help="A table's separator: one character, or tab.")
    add("--header", action=argparse.BooleanOptionalAction, help="Whether a table has a row of column names.")
    add("--no-quotes", dest="quotes", action="store_false", help="Quotes in a table are text like any other.")


def _add_writing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("writing").add_argument
    add("-o", "--output", default="-", metavar="FILE", help="Unset: standard output.")
    add(
        "--output-format",
        choices=OUTPUT_FORMATS,
        help="Unset: from the output's name, or else like the input.",
    )
    add(
        "--fields",
        type=_names,
        action="extend",
        metavar="A,B",
        help=f"Keep only these of {', '.join(FIELDS)}.",
    )
    add("--raw-csv", action="store_true", help="Put no apostrophe before cells that a spreadsheet would run.")
    add("--explain", action="store_true", help="Show why each word was or was not changed.")


def _names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",") if name.strip()]


def _encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise argparse.ArgumentTypeError(
            f"{name!r} is not an encoding; try cp1252, latin-1 or utf-16"
        ) from None
    return name


def _delimiter(value: str) -> str:
    delimiter = "\t" if value in ("tab", r"\t") else value
    if len(delimiter) != 1 or delimiter in ' "\r\n':
        raise argparse.ArgumentTypeError("give tab, or one character that is no space, quote or line break")
    return delimiter
