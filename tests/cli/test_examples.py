"""The example settings files and the documented schedule."""

import re
import shlex

import pytest

from commonality_spark.cli.command import build_parser
from commonality_spark.cli.options import settings_from
from tests.sample import SAMPLE, manifest_of

ROOT = SAMPLE.parents[1]


@pytest.mark.parametrize("config", sorted(ROOT.glob("conf/*.toml")), ids=lambda path: path.name)
def test_an_example_config_finds_clusters_in_the_sample(commonality, tmp_path, config):
    options = ["--store", tmp_path, "--config", config, "--as-of", "2024-04-26"]
    assert commonality("recluster", SAMPLE, *options).code == 0
    assert manifest_of(tmp_path / "runs" / "1")["counts"]["clusters"] > 1


def test_the_cron_line_is_a_valid_command():
    page = (ROOT / "docs" / "scheduling.md").read_text(encoding="utf-8")
    (command,) = re.findall(r"^15 2 \* \* \* \S+ (.*) >>", page, re.MULTILINE)
    store = settings_from(build_parser().parse_args(shlex.split(command))).store
    assert (store.window_days, store.keep) == (30, 14)
