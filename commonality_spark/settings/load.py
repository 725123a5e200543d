"""All settings together, from a TOML file and single values. Every mistake is reported at once."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import Field, asdict, dataclass, field, fields, is_dataclass
from datetime import date
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from commonality_spark.errors import InputError
from commonality_spark.settings.analysis import AnalysisSettings
from commonality_spark.settings.auto import AutoSettings
from commonality_spark.settings.declare import setting
from commonality_spark.settings.input import InputSettings
from commonality_spark.settings.paper import PaperSettings
from commonality_spark.settings.rules import RuleSettings
from commonality_spark.settings.store import StoreSettings
from commonality_spark.settings.values import allowed_values, checked


@dataclass(frozen=True)
class Settings:
    method: str = setting(
        "auto", "auto needs no tuning; paper is the published method.", choices=("auto", "paper")
    )
    input: InputSettings = field(default_factory=InputSettings)
    analysis: AnalysisSettings = field(default_factory=AnalysisSettings)
    auto: AutoSettings = field(default_factory=AutoSettings)
    paper: PaperSettings = field(default_factory=PaperSettings)
    rules: RuleSettings = field(default_factory=RuleSettings)
    store: StoreSettings = field(default_factory=StoreSettings)


_SECTIONS: dict[str, Any] = {
    item.name: item.type for item in fields(Settings) if is_dataclass(item.type)
}
SETTING_FIELDS: dict[str, Field[Any]] = {
    item.name: item for item in fields(Settings) if item.name not in _SECTIONS
} | {f"{section}.{item.name}": item for section, kind in _SECTIONS.items() for item in fields(kind)}


def load_settings(
    config: str | PathLike[str] | None = None, values: Mapping[str, Any] | None = None
) -> Settings:
    """`values` win over the file. A name is `section.name`, or just `name` where that is unique."""
    problems: list[str] = []
    given: dict[str, Any] = {}
    for name, value in (*_flattened(_read_config(config)), *_flattened(values or {})):
        try:
            full_name = _full_name(name)
            given[full_name] = _checked(full_name, value)
        except InputError as error:
            problems.append(str(error))
    sections = {name: kind(**_within(name, given)) for name, kind in _SECTIONS.items()}
    for section in sections.values():
        problems += section.problems() if hasattr(section, "problems") else []
    if len(problems) > 1:
        raise InputError(f"{len(problems)} settings are wrong:\n  " + "\n  ".join(problems))
    if problems:
        raise InputError(problems[0])
    return Settings(**_within("", given), **sections)


def full_names(values: Mapping[str, Any]) -> list[str]:
    """The settings that `values` give, each as `section.name`."""
    return [_full_name(name) for name, _ in _flattened(values)]


def settings_to_dict(settings: Settings) -> dict[str, Any]:
    """As JSON holds them; `load_settings(values=...)` takes this back."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return list(value)
        return value.isoformat() if isinstance(value, date) else value

    return asdict(settings, dict_factory=lambda items: {key: plain(value) for key, value in items})


def _read_config(config: str | PathLike[str] | None) -> dict[str, Any]:
    if config is None:
        return {}
    try:
        return tomllib.loads(Path(config).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {config}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{config} is not a TOML file in UTF-8: {error}.") from error


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _within(section: str, given: dict[str, Any]) -> dict[str, Any]:
    parts = ((name.rpartition("."), value) for name, value in given.items())
    return {name: value for (owner, _, name), value in parts if owner == section}


def _full_name(given: str) -> str:
    name = given.strip().replace("-", "_")
    if name in SETTING_FIELDS:
        return name
    matches = [full for full in SETTING_FIELDS if full.endswith(f".{name}")]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"The setting {given!r} is ambiguous; write {' or '.join(matches)}.")
    by_short_name = {full.rpartition(".")[2]: full for full in SETTING_FIELDS}
    near = get_close_matches(name.rpartition(".")[2], by_short_name, 1)
    cure = f"Did you mean {by_short_name[near[0]]}?" if near else "See: commonality settings"
    raise InputError(f"There is no setting {given!r}. {cure}")


def _checked(name: str, value: Any) -> Any:
    try:
        return checked(SETTING_FIELDS[name], value)
    except ValueError:
        allowed = allowed_values(SETTING_FIELDS[name])
        raise InputError(f"{name} must be {allowed}; got {value!r}.") from None
