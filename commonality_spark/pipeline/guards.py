"""Refusing the runs that would end live events by accident."""

import numpy as np

from commonality_spark.core.placement import NO_DAY
from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.window import Window
from commonality_spark.lineage.history import History

UNCHANGED = "The store is unchanged."


def refuse_empty(archive: Archive, window: Window) -> None:
    """Undated articles alone do not fill a window."""
    if window.first is None and len(archive.ids):
        return
    if (archive.days != NO_DAY).any():
        return
    if window.last is None:
        cause, cure = "The input holds no article", "Check the input"
    elif len(archive.ids) and not archive.outside:
        cause, cure = "No article has a date, which --window needs", "Pass --date-column"
    else:
        since = f"from {window.first} " if window.first else ""
        cause = f"The input holds no article dated {since}up to {window.last}"
        cure = "Check the input, --window and --as-of (today by default)"
    raise InputError(f"{cause}. {UNCHANGED} {cure}, or pass --force to go on all the same.")


def refuse_shrink(history: History, usable: int, window: Window, max_shrink: float) -> None:
    """Articles that the window left behind explain themselves."""
    days = history.usable_days.astype("datetime64[D]")
    inside = np.ones(len(days), bool)
    if window.first:
        inside &= days >= np.datetime64(window.first)
    if window.last:
        inside &= days <= np.datetime64(window.last)
    expected = int(np.count_nonzero(inside | (history.usable_days == NO_DAY)))
    if usable < (1 - max_shrink) * expected:
        raise InputError(
            f"The input has shrunk to {usable:,} articles with text, where run {history.run} had "
            f"{expected:,}{' in this window' if window.last else ''}. {UNCHANGED} "
            "Check the input, or pass --force if the loss is meant."
        )
