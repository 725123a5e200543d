"""Settings of `recluster`."""

import re
from dataclasses import dataclass
from datetime import date

from commonality_spark.settings.declare import setting

_WINDOW = re.compile(r"([1-9][0-9]{0,4})([dw])")


@dataclass(frozen=True)
class StoreSettings:
    window: str | None = setting(None, "Cluster only the last days or weeks, as in 30d or 4w.")
    as_of: date | None = setting(
        None, "The last day to cluster. With a window it defaults to today in UTC."
    )
    keep: int | None = setting(None, "Delete all but this many of the newest runs.", low=1)
    max_shrink: float = setting(
        0.4,
        "Refuse a run that loses a larger share of the articles that should still be there.",
        low=0.0,
        high=1.0,
    )

    @property
    def window_days(self) -> int | None:
        found = _WINDOW.fullmatch(self.window or "")
        return int(found[1]) * (7 if found[2] == "w" else 1) if found else None

    def problems(self) -> list[str]:
        if self.window is not None and self.window_days is None:
            return [f"store.window must be days or weeks, as in 30d or 4w; got {self.window!r}."]
        return []
