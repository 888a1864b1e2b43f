"""A list of cases from a CSV or a JSON file, as a spreadsheet or an editor saves it."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from tickwork.content.walking import read_bytes
from tickwork.messages.documents import decode_text
from tickwork.messages.errors import ContentError

BYTES_MAX = 64 * 2**20
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
# By what parts the cells, the mark that some spreadsheets use for thousands and some for decimals.
_DOUBTFUL = {";": ".", "\t": ","}


def read_cases(path: str | Path) -> list[dict[str, Any]]:
    text = decode_text(read_bytes(str(Path(path).expanduser()), BYTES_MAX), path)
    if "\0" in text:
        raise ContentError(f"{path}: this is not text. Save the cases as CSV or as JSON.")
    cases = _from_json(path, text) if text.lstrip()[:1] in ("[", "{") else _from_csv(path, text)
    if not cases:
        raise ContentError(f"{path}: it has no cases. Give a line of names, and a line for each.")
    return cases


def _from_json(path: str | Path, text: str) -> list[dict[str, Any]]:
    """A list of objects, or one after another."""
    found: list[Any] = []
    decoder, gap, at = json.JSONDecoder(), re.compile(r"\s*"), 0
    try:
        while (at := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, at = decoder.raw_decode(text, at)
            found += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise ContentError(f"{path}: this is not JSON: {error}") from None
    for number, case in enumerate(found, 1):
        if not isinstance(case, dict):
            raise ContentError(f'{path}: case {number} is not an object, as {{"seed": 1}} is')
    return found


def _from_csv(path: str | Path, text: str) -> list[dict[str, Any]]:
    text = re.sub(r"\Asep=.[\r\n]", "\n", text)
    header = next(iter(text.strip().splitlines()), "")
    delimiter = max(",;\t", key=header.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    names: list[str] = []
    cases = []
    try:
        for cells in ([each.strip() for each in line] for line in reader):
            if any(cells) and not names:
                names = cells
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise csv.Error(f"two columns are named {twice[0]!r}. Keep one.")
            elif any(cells):
                cases.append(_case(names, cells, delimiter))
    except csv.Error as error:
        raise ContentError(f"{path}:{reader.line_num}: {error}") from None
    return cases


def _case(names: list[str], cells: list[str], delimiter: str) -> dict[str, Any]:
    case: dict[str, Any] = dict.fromkeys(filter(None, names))
    for index, text in enumerate(cells):
        if text and not (index < len(names) and names[index]):
            remedy = "The first line must name every column, with no title above it."
            raise csv.Error(f"{text!r} is in a column with no name. {remedy}")
        if (grouped := _THOUSANDS.fullmatch(text)) and _DOUBTFUL.get(delimiter) == grouped[1]:
            whole = text.replace(grouped[1], "")
            raise csv.Error(f"{text!r} may be thousands or a fraction. Write {whole} or {text}0.")
        if text:
            # Where commas do not part the cells, they may mark the decimals.
            is_decimal = delimiter != "," and re.fullmatch(r"-?\d+,\d+", text)
            case[names[index]] = text.replace(",", ".") if is_decimal else text
    return case
