import json
from datetime import date

import pytest

from commonality_spark.errors import InputError
from commonality_spark.settings.load import Settings, load_settings, settings_to_dict


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("paper.min_df", "3", 3),
        ("paper.alpha", "2", 2.0),
        ("paper.alpha", 2, 2.0),
        ("paper.specificity", "off", False),
        ("paper.specificity", "True", True),
        ("input.keep_columns", "a, b", ("a", "b")),
        ("input.keep_columns", ["a,b"], ("a,b",)),
        ("input.id_column", "none", "none"),
        ("store.as_of", "2024-05-31", date(2024, 5, 31)),
        ("store.keep", "none", None),
    ],
)
def test_a_value_takes_its_settings_type(name, given, expected):
    section, short = name.split(".")
    for spelling in (name, name.replace("_", "-")):
        value = getattr(getattr(load_settings(values={spelling: given}), section), short)
        assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("name", "given", "allowed"),
    [
        ("paper.min_df", "2.5", "a whole number of at least 1"),
        ("paper.min_df", 2.5, "a whole number"),
        ("paper.min_df", True, "a whole number"),
        ("paper.alpha", "inf", "a number"),
        ("auto.granularity", "nan", "a number from -1 to 1"),
        ("auto.granularity", 1.5, "a number from -1 to 1"),
        ("paper.specificity", "maybe", "true or false"),
        ("method", "kmeans", "one of auto, paper"),
        ("input.text_column", 3, "text"),
        ("store.as_of", "31/05/2024", "a date such as"),
        ("store.window", "30", "days or weeks"),
        ("store.window", "0d", "days or weeks"),
    ],
)
def test_a_refusal_names_the_setting_what_is_allowed_and_what_came(name, given, allowed):
    with pytest.raises(InputError) as refusal:
        load_settings(values={name: given})
    assert all(part in str(refusal.value) for part in (name, allowed, repr(given)))


def test_all_mistakes_are_reported_together(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text("[paper]\nalfa = 2\nbeta = 7\n")
    with pytest.raises(InputError, match="4 settings are wrong") as refusal:
        load_settings(config, {"granularity": "x", "window": "soon"})
    for part in ("Did you mean paper.alpha?", "paper.beta", "auto.granularity", "store.window"):
        assert part in str(refusal.value)


def test_values_win_over_a_file_saved_with_a_byte_order_mark(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text('method = "paper"\n[paper]\nalpha = 2\nbeta = 0.5\n', encoding="utf-8-sig")
    settings = load_settings(config, {"alpha": "3"})
    assert (settings.method, settings.paper.alpha, settings.paper.beta) == ("paper", 3.0, 0.5)


@pytest.mark.parametrize("content", [None, b"[paper", b"\xff\xfe"])
def test_an_unreadable_file_is_named(tmp_path, content):
    config = tmp_path / "settings.toml"
    if content:
        config.write_bytes(content)
    with pytest.raises(InputError, match=r"settings\.toml"):
        load_settings(config)


def test_a_manifests_settings_load_again():
    settings = load_settings(values={"as_of": "2024-01-02", "keep_columns": "a,b", "alpha": 2})
    assert load_settings(values=json.loads(json.dumps(settings_to_dict(settings)))) == settings


def test_the_settings_command_prints_the_defaults_as_a_config_file(commonality, tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text(commonality("settings").out, encoding="utf-8")
    assert "min_df = 15" in config.read_text(encoding="utf-8")
    assert load_settings(config) == Settings()
