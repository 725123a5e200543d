"""The example DAG under a real scheduler. Needs `airflow` on the PATH, from any environment."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from tests.sample import SAMPLE, manifest_of, sample_rows, write_rows

AIRFLOW = shutil.which("airflow")
DAG = "news_events"
PATIENCE = 900  # seconds
AWKWARD = "it's \"$(echo) `echo` {{ 1 }}; * "  # a shell or a template would alter it

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not AIRFLOW, reason="needs Airflow")]


class Airflow:
    def __init__(self, home, variables):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (home / "dags").mkdir(parents=True)
        shutil.copy(SAMPLE.with_name("airflow_dag.py"), home / "dags")
        options = {
            "CORE__LOAD_EXAMPLES": "False",
            "CORE__PARALLELISM": "1",
            "CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{port}/execution/",
            "API__HOST": "127.0.0.1",
            "API__PORT": str(port),
            "API__BASE_URL": f"http://127.0.0.1:{port}",
            "METRICS__OTEL_ON": "False",
            "METRICS__STATSD_ON": "False",
            "TRACES__OTEL_ON": "False",
        }
        self.home, self.port = home, port
        # None of the machine's own Airflow settings, which may name a real database.
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")},
            **{f"AIRFLOW__{name}": value for name, value in options.items()},
            **{f"AIRFLOW_VAR_{name.upper()}": str(value) for name, value in variables.items()},
            "AIRFLOW_HOME": str(home),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }

    def run(self, *arguments):
        subprocess.run([AIRFLOW, *arguments], env=self.environment, check=True, timeout=PATIENCE)

    @contextmanager
    def service(self, *arguments):
        command = [AIRFLOW, *arguments]
        with subprocess.Popen(command, env=self.environment, start_new_session=True) as process:
            try:
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)

    def is_serving(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def rows(self, query):
        with closing(sqlite3.connect(self.home / "airflow.db", timeout=60)) as database:
            return database.execute(query).fetchall()

    def has_finished(self, runs):
        states = [state for (state,) in self.rows("select state from task_instance")]
        assert not {"failed", "up_for_retry"} & set(states), f"See {self.home / 'logs'}"
        return states.count("success") >= runs


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def days_reached(store):
    return [manifest_of(run)["as_of"] for run in sorted((store / "runs").iterdir())]


def test_scheduled_manual_and_backfill_runs(tmp_path):
    today, rows = datetime.now(UTC).date(), sample_rows()
    shift = today - date.fromisoformat(max(row["date"] for row in rows))
    rows = [row | {"date": str(date.fromisoformat(row["date"]) + shift)} for row in rows]
    news, live, past = (tmp_path / f"{AWKWARD}{name}" for name in ("news", "live", "past"))
    write_rows(news / "1.jsonl", rows[::2])
    variables = {"news_input": news, "news_store": live, "news_backfill_store": past}
    airflow = Airflow(tmp_path / "airflow", variables)
    airflow.run("db", "migrate")
    airflow.run("dags", "reserialize")
    airflow.run("dags", "unpause", DAG)
    first, last, end = (str(today - timedelta(days)) for days in (10, 9, 8))

    with ExitStack() as services:
        services.enter_context(airflow.service("api-server", "--apps", "execution"))
        wait_until(airflow.is_serving)
        # Its log server would listen on every interface.
        services.enter_context(airflow.service("scheduler", "--skip-serve-logs"))
        wait_until(lambda: airflow.has_finished(1))
        write_rows(news / "2.jsonl", rows[1::2])
        airflow.run("dags", "trigger", DAG)
        wait_until(lambda: airflow.has_finished(2))
        days = ["--from-date", first, "--to-date", end]
        airflow.run("backfill", "create", "--dag-id", DAG, *days, "--max-active-runs", "1")
        wait_until(lambda: airflow.has_finished(4))

    scheduled, manual, *backfills = airflow.rows(
        "select run_type, date(logical_date), date(run_after) from dag_run order by id"
    )
    assert (scheduled[0], manual[:2]) == ("scheduled", ("manual", None))
    assert [run[:2] for run in backfills] == [("backfill", first), ("backfill", last)]
    assert days_reached(live) == [scheduled[1], manual[2]]
    assert days_reached(past) == [first, last]
