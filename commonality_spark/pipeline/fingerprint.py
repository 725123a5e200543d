"""Telling that a run would only repeat the latest one."""

import hashlib
import json
from dataclasses import replace

from commonality_spark.settings.load import Settings, settings_to_dict
from commonality_spark.settings.store import StoreSettings


def settings_fingerprint(settings: Settings) -> str:
    """Of the settings that decide what becomes of given articles."""
    deciding = settings_to_dict(replace(settings, store=StoreSettings()))
    for section in {"rules", "auto", "paper"} - {settings.method}:
        del deciding[section]
    text = json.dumps(deciding, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
