"""One run without some articles: the files that change, and its manifest."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged
from commonality_spark.core.spans import days_of
from commonality_spark.corrections.article_rows import with_days_due
from commonality_spark.corrections.log import NO_NAME
from commonality_spark.corrections.lookup import among
from commonality_spark.corrections.recognition import blanked
from commonality_spark.corrections.scrubbing_groups import (
    Losses,
    renamed,
    scrubbed_descriptions,
    scrubbed_history,
)
from commonality_spark.corrections.scrubbing_models import scrubbed_parts
from commonality_spark.corrections.traces import NAME_COLUMNS, Traces
from commonality_spark.lineage.articles import value_hashes
from commonality_spark.model.part_files import read_parquet
from commonality_spark.model.schemas import MODEL
from commonality_spark.model.stored_sets import STORED_SETS
from commonality_spark.pipeline.group_rows import with_columns, with_rows
from commonality_spark.store.layout import CORRECTED_ARTICLES, CORRECTIONS, DAY_DIGESTS, HASHES
from commonality_spark.store.levels import EVENTS, LEVELS, Level
from commonality_spark.store.reading import Run

File = tuple[str, pa.Table]


@dataclass(frozen=True)
class Scrubber:
    run: Run
    traces: Traces
    lost: pa.Table  # this run's rows of `Versions`
    heirs: dict[str, str]  # the copy that becomes the original, by the id of a lost one
    losses: dict[Level, Losses]
    names: dict[str, str]  # what replaces each withdrawn name

    @staticmethod
    def of(run: Run, traces: Traces, lost: pa.Table) -> "Scrubber":
        ids = lost["id"].to_pylist()
        copies = run.rows("assignments", ["id", "duplicate_of"], among(duplicate_of=ids))
        pairs = sorted(zip(*copies.to_pydict().values(), strict=True), reverse=True)
        heirs = {original: id for id, original in pairs if id not in set(ids)}
        scrubber = Scrubber(run, traces, lost, heirs, {}, {})
        for level in LEVELS:
            if run.has(level.table):
                groups = lost[level.key].drop_null().to_pylist()
                members = run.rows("assignments", None, among(**{level.key: groups}))
                remaining = scrubber._without_originals(members)
                scrubber.losses[level] = Losses.of(level, lost, remaining)
        return scrubber

    @property
    def ids(self) -> list[str]:
        return self.lost["id"].to_pylist()

    @property
    def gone_events(self) -> set[int]:
        return self.losses[EVENTS].emptied

    def files(self) -> Iterator[File]:
        """Some may be as they were."""
        if len(self.lost):
            yield from self._article_files()
        yield from self._group_files()
        yield from scrubbed_parts(self.run, self.traces, has_articles=len(self.lost) > 0)
        for path in self.run.paths("rejects"):
            table = self.run.table(path)
            yield path, blanked(table, self._quoting(table))
        for path in self.run.paths(CORRECTED_ARTICLES):
            table = self.run.table(path)
            yield path, table.filter(~self._among_pins(table))
        for path in self.run.paths(DAY_DIGESTS):
            yield path, self._days(self.run.table(path))

    def manifest(self) -> dict[str, Any]:
        """Less the sizes of the files. It is to be asked for after `files`."""
        manifest = dict(self.run.manifest)
        rows = self.run.rows("assignments", ["reason"], among(id=self.ids))
        lost, assigned = len(self.lost), len(self.lost["cluster"].drop_null())
        fewer = {
            **dict.fromkeys(("read", "accepted"), lost),
            "assigned": assigned,
            "unassigned": lost - assigned,
            "in_story": len(self.lost["story"].drop_null()),
            "duplicates": len(self.lost["duplicate_of"].drop_null()) + len(self.heirs),
            **{level.table: len(each.emptied) for level, each in self.losses.items()},
        }
        manifest["counts"] = {key: n - fewer.get(key, 0) for key, n in manifest["counts"].items()}
        if "reasons" in manifest:
            reasons = Counter(manifest["reasons"]) - Counter(rows["reason"].to_pylist())
            manifest["reasons"] = dict(reasons)
        if "changes" in manifest:
            manifest["changes"] = self._with_new_names(manifest["changes"])
        if "fingerprints" in manifest and lost:  # the next run describes their groups anew
            manifest["fingerprints"] = manifest["fingerprints"] | {"files": None, "content": None}
        return manifest

    def _article_files(self) -> Iterator[File]:
        run, theirs = self.run, among(id=self.ids)

        def no_nearest(row: dict) -> dict:
            return row | {"nearest": None}

        for path in run.paths("assignments"):
            table = self._without_originals(read_parquet(run.read_bytes(path)))  # in its own format
            if "nearest" in table.column_names and run.manifest["format_version"] > 2:
                stale = among(nearest=self.gone_events).test(table).to_numpy()
                table = with_rows(table, stale, no_nearest)
            yield path, table
        for path in run.paths("memberships"):
            table = run.table(path)
            dropped = among(id=self.ids, cluster=self.gone_events).test(table)
            if pc.any(dropped).as_py():
                table = table.filter(pc.invert(dropped))
                article = table["id"].combine_chunks().dictionary_encode().indices.to_numpy()
                rank = pa.array(ragged.ranks(article) + 1).cast(table["rank"].type)
                yield path, with_columns(table, {"rank": rank})
        by_id = [HASHES, STORED_SETS] if run.manifest["format_version"] > 2 else [HASHES]
        for path in (path for name in by_id for path in run.paths(name)):
            if pc.any(dropped := theirs.test(run.table(path, ["id"]))).as_py():
                yield path, run.table(path).filter(pc.invert(dropped))
        if STORED_SETS not in by_id:
            yield from self._numbered_sets()

    def _numbered_sets(self) -> Iterator[File]:
        """In formats 1 and 2 they go by the rank of the id."""
        ids = self.run.table("assignments", ["id"]).sort_by("id")
        ranks = np.flatnonzero(among(id=self.ids).test(ids).to_numpy())
        for path in self.run.paths(STORED_SETS):
            table = self.run.table(path)
            table = table.filter(~np.isin(table["number"].to_numpy(), ranks))
            number = table["number"].to_numpy()
            number = pa.array(number - ranks.searchsorted(number)).cast(table["number"].type)
            yield path, with_columns(table, {"number": number})

    def _without_originals(self, table: pa.Table) -> pa.Table:
        def inherited(row: dict) -> dict:
            heir = self.heirs[row["duplicate_of"]]
            return row | {"duplicate_of": None if heir == row["id"] else heir}

        table = table.filter(pc.invert(among(id=self.ids).test(table)))
        return with_rows(table, among(duplicate_of=self.heirs).test(table).to_numpy(), inherited)

    def _group_files(self) -> Iterator[File]:
        run, traces, names = self.run, self.traces, self.names
        files = [
            file
            for losses in self.losses.values()
            for file in scrubbed_descriptions(run, losses, self.gone_events, traces, names)
        ]
        for level, losses in self.losses.items():
            for path in run.paths(level.history):
                files.append((path, scrubbed_history(run.table(path), losses, traces)))
            files += [(path, run.table(path)) for path in run.paths(level.lineage)]
            for path in run.paths(f"{MODEL}/{level.table}.parquet"):
                table = run.table(path)
                if run.manifest["format_version"] > 2:  # before, a group's row was its number
                    table = table.filter(pc.invert(among(id=losses.emptied).test(table)))
                files.append((path, table))
        for path in run.paths(CORRECTIONS):  # no editor chose a successor
            yield path, renamed(run.table(path), traces, {})
        for path, table in files:
            yield path, renamed(table, traces, names)

    def _quoting(self, rejects: pa.Table) -> np.ndarray:
        """An excerpt may be cut anywhere."""
        openings = [title[:30] for title in self.traces.titles]
        excerpts = [text or "" for text in rejects["excerpt"].to_pylist()]
        quoting = [
            self.traces.has_own_word(text) or any(each in text for each in openings)
            for text in excerpts
        ]
        return self.traces.forgotten.in_rejects(rejects) | np.array(quoting, bool)

    def _among_pins(self, pins: pa.Table) -> np.ndarray:
        """A pin has the id that its article had at the time."""
        texts = [rows["text"].drop_null().to_numpy() for rows in self.traces.versions.rows]
        theirs = np.isin(value_hashes(pins["id"]), self.traces.forgotten.ids)
        theirs |= np.isin(pins["text"].fill_null(0).to_numpy(), np.concatenate(texts))
        present = self.run.rows("assignments", ["id"], among(id=pins["id"].to_pylist()))
        others = set(present["id"].to_pylist()) - set(self.ids)
        return theirs & ~among(id=others).test(pins).to_numpy()

    def _days(self, days: pa.Table) -> pa.Table:
        lost, own = days_of(self.lost["date"]), days_of(days["date"])
        fewer = {"articles": lost, "bodies": lost[self.lost["text"].is_valid().to_numpy()]}
        columns = {
            name: pa.array(
                np.maximum(days[name].to_numpy() - (own[:, None] == each).sum(axis=1), 0)
            )
            for name, each in fewer.items()
        }
        return with_days_due(with_columns(days, columns), lost)

    def _with_new_names(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self._with_new_names(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self._with_new_names(each) for each in value]
        is_withdrawn = key in NAME_COLUMNS and value in self.traces.names
        return self.names.get(value, NO_NAME) if is_withdrawn else value
