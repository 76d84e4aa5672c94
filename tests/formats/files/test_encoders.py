import csv
import io
import json

import pytest

from stream_norm.errors import InputError
from stream_norm.formats.files.encoders import JsonListEncoder, TableEncoder, TextEncoder
from stream_norm.formats.files.entries import TableRow
from stream_norm.formats.items import Deletion, Post
from stream_norm.result import Result


def unchanged(text):
    return Result(text, text, [text], [(0, len(text))], ["word"], [], "m@1")


def table(columns, item, fields=None, meta_fields=(), raw=False):
    encoder = TableEncoder(",", fields, meta_fields, raw)
    encoded = encoder.begin(columns) + encoder.encode([item], [unchanged(item.text)])
    return list(csv.reader(io.StringIO(encoded.decode(), newline="")))


@pytest.mark.parametrize("cell", ["=1+1", "@sam hi", "+cmd|x", "-1+2", "\tx", "\rx", "  =1", "＝1"])
def test_a_formula_gets_an_apostrophe_wherever_it_stands(cell):
    row = TableRow(None, cell, cells=[cell])
    assert table([cell], row) == [["'" + cell, "normalized"], ["'" + cell] * 2]
    assert table([cell], row, raw=True) == [[cell, "normalized"], [cell] * 2]


@pytest.mark.parametrize("cell", ["-5", "+1.5e-3", "-1,5", "-12%", "-", "a=b", " u", 'a,"b"\rc\nd', ""])
def test_numbers_and_other_text_survive(cell):
    assert table(["text"], TableRow(None, cell, cells=[cell]))[1] == [cell, cell]


def test_our_columns_never_take_the_name_of_the_users():
    row = TableRow(None, "a", cells=["a", "old"])
    assert table(["text", "Normalized"], row, fields=["normalized", "tokens"]) == [
        ["text", "Normalized", "normalized_2", "tokens"],
        ["a", "old", "a", '["a"]'],
    ]


def test_other_input_gets_our_columns_and_its_meta():
    assert table(None, Post("1", "a", meta={"user.id": 7}), meta_fields=["user.id"]) == [
        ["id", "lang", "text", "normalized", "user.id"],
        ["1", "", "a", "a", "7"],
    ]


def test_tables_with_other_columns_are_not_mixed():
    encoder = TableEncoder(",", None, (), raw=False)
    encoder.begin(["id", "text"])
    assert encoder.begin(["ID", "Text"]) == b""
    with pytest.raises(InputError, match="columns differ"):
        encoder.begin(["text", "id"])


def test_text_is_one_line_a_post():
    assert TextEncoder().encode([], [unchanged("a\r\nb\u2028c"), unchanged("")]) == b"a b c\n\n"


def test_a_json_list_spans_batches():
    encoder = JsonListEncoder(["text"])
    assert json.loads(encoder.end()) == []
    batches = encoder.encode([Post(None, "a")], [unchanged("a")]) + encoder.encode([Deletion("1")], [])
    assert json.loads(batches + encoder.end()) == [{"text": "a"}, {"id": "1", "deleted": True}]
