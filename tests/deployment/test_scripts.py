"""The scripts, and the package as users install it."""

import re
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pyspark
import pytest

ROOT = Path(__file__).resolve().parents[2]
SPARK = Path(pyspark.__file__).parent
FLAGS = ("--verbose", "--supervise", "--load-spark-defaults")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def submitted(tmp_path, user_environment):
    """The arguments that submit.sh hands to a platform's spark-submit, which here only prints."""
    recorder = tmp_path / "bin" / "spark-submit"
    recorder.parent.mkdir()
    recorder.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    recorder.chmod(0o755)

    def arguments_for(*given):
        environment = user_environment | {"SPARK_HOME": str(tmp_path)}
        lines = succeed(ROOT / "scripts" / "submit.sh", *given, env=environment).splitlines()
        job = lines.index(str(ROOT / "jobs" / "run.py"))
        flags = [line for line in lines[:job] if line in FLAGS]
        options = [line for line in lines[:job] if line not in FLAGS]
        pairs = zip(options[::2], options[1::2], strict=True)
        spark = dict(v.split("=", 1) if k == "--conf" else (k, v) for k, v in pairs)
        return spark | dict.fromkeys(flags), lines[job + 1 :]

    return arguments_for


def test_submit_is_local_by_default_and_keeps_the_jobs_arguments(submitted):
    job = ["cluster", "my news/*.jsonl", "--out", "", "--set", "granularity=2"]
    spark, arguments = submitted(*job[:2], "--conf", "spark.driver.memory=7g", *job[2:])
    assert arguments == job
    assert (spark["--master"], spark["spark.driver.memory"]) == ("local[*]", "7g")


def test_submit_in_cluster_mode_names_nothing_on_this_machine(submitted):
    spark, _ = submitted(
        *("cluster", "--master=yarn", "--deploy-mode", "cluster"),
        *("--environment", "hdfs:///packed.tar.gz", "--archives", "hdfs:///more.zip"),
    )
    assert spark["--archives"] == "hdfs:///packed.tar.gz#environment,hdfs:///more.zip"
    assert spark["spark.pyspark.python"] == "./environment/bin/python"
    assert spark["spark.yarn.maxAppAttempts"] == "1"
    assert not [value for value in spark.values() if sys.prefix in value or str(ROOT) in value]


@pytest.mark.slow
@pytest.mark.spark
def test_submit_knows_every_option_of_spark_submit(submitted, user_environment):
    usage = run(SPARK / "bin" / "spark-submit", "--help", env=user_environment)
    options = set(re.findall(r"(?m)^ +(--[a-z-]+)", usage.stdout + usage.stderr))
    options -= {"--help", "--version", "--remote", "--kill", "--status"}  # the job's, or refused
    options -= {"--master", "--deploy-mode", "--conf"}
    given = [word for each in options for word in [each, __file__][: 1 if each in FLAGS else 2]]
    spark, arguments = submitted("settings", *given)
    assert len(options) > 15 and options <= spark.keys() and arguments == ["settings"]


def test_a_properties_file_beats_conf_and_options_beat_both(submitted, tmp_path):
    path = tmp_path / "site.conf"
    path.write_bytes(
        b"spark.master = yarn\r\n#spark.executor.instances 9\n spark.executor.memory:9g\n"
        b"spark.pyspark.python=/opt/python\nspark.driver.memory\t9g"
    )
    spark, _ = submitted("cluster", "--properties-file", path, "-c", "spark.executor.cores=7")
    assert (spark["--master"], spark["spark.pyspark.python"]) == ("yarn", "/opt/python")
    assert not {"spark.executor.memory", "spark.driver.memory", "--archives"} & spark.keys()
    assert (spark["spark.executor.instances"], spark["spark.executor.cores"]) == ("4", "7")
    assert submitted("--properties-file", path, "--master", "local")[0]["--master"] == "local"


def test_containers_fit_stock_yarn(submitted):
    with zipfile.ZipFile(next(SPARK.glob("jars/hadoop-client-api*"))) as jar:
        defaults = ElementTree.fromstring(jar.read("yarn-default.xml"))

    def most(unit):
        return int(defaults.findtext(f"*[name='yarn.scheduler.maximum-allocation-{unit}']/value"))

    spark, _ = submitted("cluster", "--master", "yarn", "--environment", "hdfs:///packed.tar.gz")
    assert int(spark["spark.executor.cores"]) <= most("vcores")
    for role in ("driver", "executor"):
        sizes = (spark[f"spark.{role}.{name}"] for name in ("memory", "memoryOverhead"))
        assert 1024 * sum(int(size.removesuffix("g")) for size in sizes) <= most("mb")


@pytest.mark.parametrize("script", ["run.sh", "test.sh", "submit.sh", "pack.sh"])
def test_missing_java_is_one_line_before_anything_is_installed(script, tmp_path, user_environment):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    environment = user_environment | {"JAVA_HOME": "/no/such/java", "COMMONALITY_ENV": ""}
    done = run(tmp_path / "scripts" / script, env=environment)
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1 and "Install Java 17" in done.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.slow
@pytest.mark.spark
def test_submit_runs_locally_and_quietly(tmp_path, user_environment, news, assert_as_in_local_mode):
    submit = ROOT / "scripts" / "submit.sh"
    done = run(submit, "cluster", news, "--out", "run", cwd=tmp_path, env=user_environment)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " INFO " not in done.stderr and " WARN " not in done.stderr
    assert_as_in_local_mode(tmp_path / "run")
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


@pytest.mark.slow
def test_the_wheel_from_git_runs_outside_the_checkout(
    tmp_path, user_environment, news, assert_as_in_local_mode
):
    source, platform = tmp_path / "source", tmp_path / "platform"
    listed = succeed("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines()
    for name in filter(lambda name: (ROOT / name).is_file(), listed):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        succeed("git", *arguments, cwd=source)
    pip = [sys.executable, "-m", "pip"]
    succeed(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{source.as_uri()}")
    (wheel,) = tmp_path.glob("*.whl")
    shutil.rmtree(source)
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        lines = archive.read(name).decode().splitlines()
    needs = [line for line in lines if line.startswith("Requires-Dist: pyspark")]
    assert needs and all("extra ==" in line for line in needs)

    # Like a managed platform, it has the libraries and its own PySpark, but not this package.
    succeed(sys.executable, "-m", "venv", "--without-pip", platform)
    python = platform / "bin" / "python"
    (packages,) = platform.glob("lib/*/site-packages")
    succeed(*pip, "--python", python, "install", "--no-deps", wheel)
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    kernels = Path("commonality_spark/core/__pycache__/kernels")
    if (ROOT / kernels).exists():  # spares the compiling
        shutil.copytree(ROOT / kernels, packages / kernels)

    variables = {"PYSPARK_PYTHON": str(python), "PYTHONPATH": ""}
    options = {"cwd": tmp_path, "env": user_environment | variables}
    where = succeed(python, "-c", "import commonality_spark as c; print(c.__file__)", **options)
    assert where.startswith(str(packages))
    succeed(platform / "bin" / "commonality", "cluster", news, "--out", "direct", **options)
    assert_as_in_local_mode(tmp_path / "direct")
    submit = [SPARK / "bin" / "spark-submit", "--master", "local[1]"]
    job = [platform / "bin" / "commonality-job.py", "cluster", news, "--out", "submitted"]
    succeed(*submit, *job, "--master", "overruled", **options)
    assert_as_in_local_mode(tmp_path / "submitted")
