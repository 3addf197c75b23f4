"""Small phrases for messages."""

import re
from collections.abc import Sequence


def some(items: Sequence[str], limit: int = 5) -> str:
    """The first few items, each cut to a readable length, and how many more there are."""
    shown = ", ".join(item if len(item) <= 80 else f"{item[:77]}..." for item in items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def shortened(name: object, most: int = 40) -> str:
    text = str(name)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def slug(text: str) -> str:
    """Fit for a file's name or a widget's key."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
