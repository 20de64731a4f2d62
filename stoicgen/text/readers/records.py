"""JSON and JSON Lines: an export of a known shape, or else a table whose columns are the keys."""

import json
import re
from contextlib import suppress
from typing import Any

from stoicgen.errors import CorpusError
from stoicgen.text.decoding import NotTextError
from stoicgen.text.readers import discord, mastodon, messenger, telegram, twitter
from stoicgen.text.readers.document import Document
from stoicgen.text.readers.table import SENDER, Table
from stoicgen.text.tables import unfenced

GAP = re.compile(r"[\s;]*")
REPOSTED = ("reblog", "retweeted_status", "quoted_status")  # someone else's post, as the sites' APIs give it
EXPORTS = (twitter.read_json, mastodon.read_json, discord.read_json, telegram.read_json, messenger.read_json)


def read(text: str, name: str, column: str | None, notes: list[str], is_table: bool = True) -> Document:
    try:
        values = _values(text, name)
    except CorpusError as error:
        raise error if is_table else NotTextError(str(error)) from None
    if (column is None or not is_table) and (export := _export(values, name)):
        return export
    if not is_table:
        raise NotTextError(f"{name}: probably settings; name it to read it")
    table = Table(name)
    _collect(values, table)
    return table.document(column, notes)


def read_unlabelled(text: str, name: str) -> Document | None:
    """An export that was renamed, or piped in."""
    if twitter.SCRIPT.match(text) or re.match(r'\s*\[?\s*\{\s*"', text):
        with suppress(CorpusError):
            return _export(_values(text, name), name)
    return None


def _values(text: str, name: str) -> list[Any]:
    """Value by value rather than line by line, so that an indented file or one array reads too."""
    text = unfenced(text)
    script = twitter.SCRIPT.match(text)
    position = script.end() if script else 0
    decoder, values = json.JSONDecoder(strict=False), []
    try:
        while (gap := GAP.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise CorpusError(f"{name}: line {error.lineno} is not JSON ({error.msg})") from None
    except RecursionError:
        raise CorpusError(f"{name}: its JSON is nested too deeply") from None
    except ValueError:
        raise CorpusError(f"{name}: its JSON holds a number too long to read") from None
    return values


def _export(values: list[Any], name: str) -> Document | None:
    for reader in EXPORTS:
        # Each reader takes its own shape for granted, and fails on any other.
        with suppress(LookupError, TypeError, AttributeError):
            if export := reader(values[0] if len(values) == 1 else values, name):
                return export
    return None


def _collect(values: list[Any], table: Table) -> None:
    stack: list[tuple[Any, str, str | None]] = [(values, "", None)]
    while stack:
        value, path, sender = stack.pop()
        if isinstance(value, str):
            table.columns.setdefault(path or "text", []).append(value)
            table.senders.setdefault(path or "text", []).append(sender)
        elif isinstance(value, dict):
            named = (each for key, each in value.items() if isinstance(each, str) and SENDER.fullmatch(key))
            sender = next(named, sender)
            keys = (key for key in reversed(value) if key not in REPOSTED)
            stack += [(value[key], f"{path}.{key}" if path else key, sender) for key in keys]
        elif isinstance(value, list):
            stack += [(each, path, sender) for each in reversed(value)]
