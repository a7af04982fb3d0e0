"""Recognises a data file's format by its content, and hands it to that format's reader."""

import io
from typing import Any

from evaluator.errors import BadInput
from evaluator.files import delimited, json_rows, parquet
from evaluator.files.decoding import Text
from evaluator.files.json_stream import JsonStream
from evaluator.files.rows import EXAMPLE_ROW, Context, Found

_OTHER_KINDS: dict[bytes | tuple[bytes, ...], str] = {
    b"7z\xbc\xaf": "a 7z archive. Pack it as a zip",
    b"\xfd7zXZ": "compressed with xz. Use gzip",
    b"Rar!": "a RAR archive. Pack it as a zip",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard. Use gzip",
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Save it as CSV UTF-8",
    (b"\x80\x04", b"\x80\x05"): "a pickle, which is not safe to open. Save its rows as JSONL",
    b"%PDF": "a PDF. Send the samples as JSONL",
    b"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull` to get the file itself",
    (b"<!DOCTYPE", b"<html"): "a web page. Download the raw file instead",
}


def read(content: "io.BufferedReader[Any]", context: Context) -> Found:
    head = content.peek()[:512]
    if head.startswith(b"PAR1"):
        return parquet.read(content, context)
    for magic, kind in _OTHER_KINDS.items():
        if head.lstrip().startswith(magic):
            raise BadInput(f"The file is {kind}.")
    text = Text(content)
    if json_rows.recognises(text.head):
        return json_rows.read(JsonStream(text, context.meter).documents(), context)
    if header := delimited.find_header(text.head, context.clues):
        return delimited.read(text, header, context)
    raise BadInput(
        f"Line 1: this is not JSON, nor CSV with a task_id column. Write lines like {EXAMPLE_ROW}."
    )
