"""A word code's tables in its key file: a row for each group, with its word, its count and the confidence in it."""

from typing import Any

import tomli_w

from uncipher.core.errors import InputError

_EVIDENCE = {"count": "counts", "confidence": "confidence"}  # a row's name for each, and the key's


def entry_name(group: str, place: int, periodic: bool) -> str:
    return f"{place + 1}:{group}" if periodic else group


def word_key_text(fields: dict[str, Any]) -> str:
    periodic = "tables" in fields
    lines = [tomli_w.dumps({name: value for name, value in fields.items() if not isinstance(value, dict | list)})]
    for place, table in enumerate(fields["tables"] if periodic else [fields["table"]]):
        lines.append("\n[[tables]]\n" if periodic else "\n[table]\n")
        for group, line in zip(table, tomli_w.dumps(table).split("\n"), strict=False):
            quoted, _, word = line.rpartition(" = ")
            name = entry_name(group, place, periodic)
            known = "".join(f", {cell} = {fields[of][name]}" for cell, of in _EVIDENCE.items() if name in fields[of])
            lines.append(f"{quoted} = {{ word = {word}{known} }}\n")
    return "".join(lines)


def word_key_fields(data: dict[str, Any]) -> dict[str, Any]:
    """The key's fields from the file's. A row may also be just its word."""
    periodic = isinstance(data.get("tables"), list)
    evidence: dict[str, dict[str, float]] = {of: {} for of in _EVIDENCE.values()}
    for place, table in enumerate(data["tables"] if periodic else [data.get("table")]):
        if not isinstance(table, dict):
            break  # the key itself says what is wrong
        for group, row in table.items():
            if isinstance(row, dict):
                table[group] = row.pop("word", None)
                for cell, value in row.items():
                    if cell not in _EVIDENCE or type(value) not in (int, float):
                        raise InputError(
                            f"the row of {group!r} has {cell!r}; a group with dots goes in quotes, and counts don't"
                        )
                    evidence[_EVIDENCE[cell]][entry_name(group, place, periodic)] = value
    return data | evidence
