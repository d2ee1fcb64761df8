"""The partitions of a table, or things built from them, in this process or on a cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

Shard = TypeVar("Shard", covariant=True)
Result = TypeVar("Result")


class Shards(Protocol[Shard]):
    """Each method calls a module-level function with a shard, and then the other arguments."""

    def map(self, function: Callable[..., Result], *args: Any) -> list[Result]:
        """Bring the results here, in row order."""

    def derive(self, function: Callable[..., Result], *args: Any) -> "Shards[Result]":
        """Leave the results where the shards are."""

    def derive_each(
        self, function: Callable[..., Result], args: dict[int, Any]
    ) -> "Shards[Result]":
        """The same for only some of the shards, each with an argument of its own."""


@dataclass(frozen=True)
class LocalShards(Generic[Shard]):
    shards: Sequence[Shard]

    def map(self, function: Callable[..., Result], *args: Any) -> list[Result]:
        return [function(shard, *args) for shard in self.shards]

    def derive(self, function: Callable[..., Result], *args: Any) -> Shards[Result]:
        return LocalShards(self.map(function, *args))

    def derive_each(self, function: Callable[..., Result], args: dict[int, Any]) -> Shards[Result]:
        return LocalShards([function(self.shards[at], own) for at, own in args.items()])


def itself(shard: Result) -> Result:
    return shard
