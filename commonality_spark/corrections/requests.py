"""What is still to be forgotten. While anything is, no run can be added to the store."""

from dataclasses import dataclass

from commonality_spark.engine.files import Files, join
from commonality_spark.store.commit import LostRace
from commonality_spark.store.manifest import manifest_at
from commonality_spark.store.reading import Run
from commonality_spark.store.runs import Store

AREA = ".forgetting"
REQUESTS = f"{AREA}/requests"  # empty files, named for a kind and a hash


@dataclass(frozen=True)
class Request:
    """As hashes."""

    ids: frozenset[int]
    names: frozenset[int]  # of events or stories

    @staticmethod
    def pending(files: Files, root: str) -> "Request":
        found = [name.partition("-") for name in files.list(join(root, REQUESTS))]
        ids, names = ({int(n, 16) for kind, _, n in found if kind == k} for k in ("id", "name"))
        return Request(frozenset(ids), frozenset(names))

    @property
    def paths(self) -> list[str]:
        kinds = {"id": self.ids, "name": self.names}
        return [f"{REQUESTS}/{kind}-{n:016x}" for kind, hashes in kinds.items() for n in hashes]


def finish_forgetting(files: Files, root: str) -> None:
    """Do what a `forget` that was killed has left undone."""
    if Request.pending(files, root).paths:
        from commonality_spark.corrections.forgetting import carry_out

        carry_out(files, root)


def require_unforgotten(store: Store, latest: Run | None) -> None:
    """For a job that has begun to stage its run. A later `forget` fences it off."""
    is_pending = bool(Request.pending(store.files, store.uri).paths)
    if is_pending or (latest and manifest_at(store.files, latest.uri) != latest.manifest):
        raise LostRace(
            f"Articles were forgotten in {store.uri} meanwhile. Nothing was changed; run again."
        )
