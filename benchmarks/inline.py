"""The engine's interface in one process, so that experiments and tests run the real code fast."""

from contextlib import nullcontext
from functools import reduce
from itertools import chain
from types import SimpleNamespace

from commonality_spark.engine.engine import Engine


class InlineShared(nullcontext):
    def __init__(self, value):
        super().__init__(self)
        self.value = value

    def release(self):
        pass


class InlineBlocks:
    def __init__(self, engine, blocks):
        self.engine = engine
        self.blocks = list(blocks)

    def __len__(self):
        return len(self.blocks)

    def map(self, function, *arguments):
        values = [item.value if isinstance(item, InlineShared) else item for item in arguments]
        return InlineBlocks(self.engine, [function(block, *values) for block in self.blocks])

    def flat_map(self, function, *arguments):
        return InlineBlocks(self.engine, chain.from_iterable(self.map(function, *arguments).blocks))

    def targets_for(self, size):
        """However few the bytes, so that small tests have several partitions too."""
        return len(self)

    def exchange(self, split, count, *arguments):
        pieces = self.map(split, count, *arguments).blocks
        targets = ([row[i] for row in pieces if row[i] is not None] for i in range(count))
        return InlineBlocks(self.engine, filter(None, targets))

    def zip(self, other):
        return InlineBlocks(self.engine, zip(self.blocks, other.blocks, strict=True))

    def keep(self):
        return self

    def release(self):
        pass

    def collect(self):
        return self.blocks

    def reduce(self, merge):
        return reduce(merge, self.blocks)


class InlineEngine(Engine):
    is_local = True
    cores = 1
    shuffled_bytes = SimpleNamespace(value=0)

    def __init__(self, cores=1):
        super().__init__(None)
        self.cores = cores

    @property
    def versions(self):
        return {}

    def distribute(self, blocks):
        return InlineBlocks(self, blocks)

    def share(self, value):
        return InlineShared(value)
