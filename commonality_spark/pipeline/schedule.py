"""What `recluster` decides before it reads an article, and so without Spark."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from commonality_spark.corrections.requests import finish_forgetting
from commonality_spark.errors import InputError
from commonality_spark.ingest.window import Window
from commonality_spark.pipeline.fingerprint import settings_fingerprint
from commonality_spark.pipeline.versions import are_installed
from commonality_spark.settings.load import Settings
from commonality_spark.settings.store import StoreSettings
from commonality_spark.store.layout import FORMAT_VERSION
from commonality_spark.store.reading import Run
from commonality_spark.store.runs import Store


@dataclass(frozen=True)
class Plan:
    store: Store
    latest: Run | None
    settings: Settings
    window: Window
    force: bool = False  # pass the guards, and run even if nothing changed
    dry_run: bool = False
    rebuild: bool = False  # cluster everything afresh, and carry only the ids and names

    @property
    def must_rebuild(self) -> bool:
        """What was settled under other settings, or stored in an earlier format, cannot stay."""
        if self.latest is None or self.rebuild or self.settings.method == "paper":
            return True
        return not self._is_compatible(self.latest)

    def _is_compatible(self, latest: Run) -> bool:
        recorded = latest.manifest["fingerprints"]["settings"]
        same_format = latest.manifest["format_version"] == FORMAT_VERSION
        return same_format and recorded == settings_fingerprint(self.settings)

    def repeats_latest(self, kind: str, fingerprint: str | None) -> bool:
        """Whether the latest run had these settings, versions and `files` or `content`."""
        if self.latest is None or self.force or self.rebuild or fingerprint is None:
            return False
        return (
            self.latest.manifest["fingerprints"][kind] == fingerprint
            and self._is_compatible(self.latest)
            and are_installed(self.latest.manifest["versions"])
        )


@dataclass(frozen=True)
class Outcome:
    """`uri` is None after a dry run. With nothing `changed`, both are the latest run's."""

    manifest: dict[str, Any]
    uri: str | None
    changed: bool = True


def plan_run(
    store: Store,
    settings: Settings,
    force: bool = False,
    dry_run: bool = False,
    rebuild: bool = False,
) -> Plan:
    if not dry_run:
        finish_forgetting(store.files, store.uri)
    plan = Plan(store, store.latest(), settings, window_of(settings.store), force, dry_run, rebuild)
    if plan.latest is not None and not force:
        _refuse_backfill(plan.latest, plan.window)
    return plan


def unchanged(plan: Plan) -> Outcome:
    assert plan.latest is not None
    if not plan.dry_run:
        finish(plan, plan.latest.manifest)
    return Outcome(plan.latest.manifest, plan.latest.uri, changed=False)


def finish(plan: Plan, manifest: dict[str, Any]) -> None:
    """What follows a commit. It is safe to repeat, in case a kill cut it short."""
    plan.store.note_id(manifest["highest_id"])
    plan.store.tidy(plan.settings.store.keep)


def today() -> date:
    return datetime.now(UTC).date()


def window_of(settings: StoreSettings) -> Window:
    if settings.window_days is None:
        return Window(None, settings.as_of)
    last = settings.as_of or today()
    return Window(date.fromordinal(max(1, last.toordinal() - settings.window_days + 1)), last)


def _refuse_backfill(latest: Run, window: Window) -> None:
    reached = latest.manifest["as_of"]
    if window.last and reached and window.last < date.fromisoformat(reached):
        raise InputError(
            f"--as-of {window.last} is before {reached}, which run {latest.manifest['run']} "
            "reached, so later events would end. The store is unchanged. "
            "Backfill into another --store, or pass --force to take this one back."
        )
