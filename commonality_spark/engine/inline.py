"""The engine's interface in one process, for work too small to repay a Spark job."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import reduce
from itertools import chain
from types import SimpleNamespace
from typing import Any

from commonality_spark.engine.engine import Engine


class InlineShared(nullcontext[Any]):
    def __init__(self, value: Any) -> None:
        super().__init__(self)
        self.value = value

    def release(self) -> None:
        pass


class InlineBlocks:
    """`Blocks`, computed at once."""

    def __init__(self, engine: Engine, blocks: Iterable[Any]) -> None:
        self.engine = engine
        self.blocks = list(blocks)

    def __len__(self) -> int:
        return len(self.blocks)

    def map(self, function: Callable[..., Any], *arguments: Any) -> "InlineBlocks":
        values = [item.value if isinstance(item, InlineShared) else item for item in arguments]
        return InlineBlocks(self.engine, [function(block, *values) for block in self.blocks])

    def flat_map(self, function: Callable[..., Any], *arguments: Any) -> "InlineBlocks":
        return InlineBlocks(self.engine, chain.from_iterable(self.map(function, *arguments).blocks))

    def targets_for(self, size: float) -> int:
        """However few the bytes, so that small tests have several partitions too."""
        return len(self)

    def exchange(self, split: Callable[..., Any], count: int, *arguments: Any) -> "InlineBlocks":
        pieces = self.map(split, count, *arguments).blocks
        targets = ([row[i] for row in pieces if row[i] is not None] for i in range(count))
        return InlineBlocks(self.engine, filter(None, targets))

    def zip(self, other: "InlineBlocks") -> "InlineBlocks":
        return InlineBlocks(self.engine, zip(self.blocks, other.blocks, strict=True))

    def keep(self) -> "InlineBlocks":
        return self

    def release(self) -> None:
        pass

    def collect(self) -> list[Any]:
        return self.blocks

    def reduce(self, merge: Callable[[Any, Any], Any]) -> Any:
        return reduce(merge, self.blocks)


class InlineEngine(Engine):
    context: Any = None
    is_local = True
    cores = 1
    shuffled_bytes: Any = SimpleNamespace(value=0)

    def __init__(self, cores: int = 1) -> None:
        super().__init__(self.context)
        self.cores = cores

    @property
    def versions(self) -> dict[str, str]:
        return {}

    def distribute(self, blocks: Sequence[Any]) -> Any:
        return InlineBlocks(self, blocks)

    def share(self, value: Any) -> Any:
        return InlineShared(value)
