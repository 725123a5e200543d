"""How a setting is declared: once, with its default, meaning and allowed values."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Declaration:
    help: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()


def setting(
    default: Any,
    help: str,
    *,
    low: float | None = None,
    high: float | None = None,
    choices: tuple[str, ...] = (),
) -> Any:
    """A dataclass field; `low` and `high` are inclusive."""
    return field(default=default, metadata={"declaration": Declaration(help, low, high, choices)})
