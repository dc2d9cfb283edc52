"""Lists and counts in words, for messages and the report alike."""

from collections.abc import Iterable, Sequence


def listing(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    """ "a, b and c", or "a, b and 5 more"."""
    parts = list(items)
    return _joined(parts, len(parts) if len(parts) <= most + 1 else most, last)


def listed(names: Sequence[str], most: int = 5) -> str:
    """Names for a message: 'a', 'b' and 3 more."""
    return _joined([f"'{name}'" for name in names], most, "and")


def _joined(parts: list[str], most: int, last: str) -> str:
    if len(parts) > most:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun: 1 row, 2,000 rows."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def default_title(data_name: str | None, aim: str) -> str:
    return f"{'Segments' if aim == 'segments' else 'Clusters'} in {data_name or 'the data'}"
