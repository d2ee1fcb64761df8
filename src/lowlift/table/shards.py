"""The partitions of a table, or things built from them, in this process or on a cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


class Shards[Shard](Protocol):
    """Partitions that are reached only by sending them functions.

    Each method calls a module-level `function` with a shard, followed by the other arguments.
    """

    def map[Result](self, function: Callable[..., Result], *args: Any) -> list[Result]:
        """Call the function on each shard, and return the results in row order."""

    def derive[Result](self, function: Callable[..., Result], *args: Any) -> Shards[Result]:
        """Call the function on each shard, and keep the results in place, as new shards."""

    def derive_each[Result](
        self, function: Callable[..., Result], args: dict[int, Any]
    ) -> Shards[Result]:
        """Like `derive`, for only the shards whose index is in `args`, each with its argument."""


@dataclass(frozen=True)
class LocalShards[Shard]:
    shards: Sequence[Shard]

    def map[Result](self, function: Callable[..., Result], *args: Any) -> list[Result]:
        return [function(shard, *args) for shard in self.shards]

    def derive[Result](self, function: Callable[..., Result], *args: Any) -> Shards[Result]:
        return LocalShards(self.map(function, *args))

    def derive_each[Result](
        self, function: Callable[..., Result], args: dict[int, Any]
    ) -> Shards[Result]:
        return LocalShards([function(self.shards[at], own) for at, own in args.items()])


def itself[Result](shard: Result) -> Result:
    return shard
