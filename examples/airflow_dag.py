"""A nightly `recluster` for Airflow 3. Copy it to the DAG folder; see docs/scheduling.md."""

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, CronTriggerTimetable

INPUT = "{{ var.value.get('news_input', '/data/news') }}"
# A store never goes back in time, so a backfill has one of its own.
STORE = (
    "{{ var.value.get('news_backfill_store', '/data/events-backfill')"
    " if dag_run.run_type == 'backfill' else var.value.get('news_store', '/data/events') }}"
)
# A run that was triggered by hand may have no logical date. Neither date changes in a retry.
DAY = "{{ (dag_run.logical_date or dag_run.run_after) | ds }}"

with DAG(
    "news_events",
    schedule=CronTriggerTimetable("15 2 * * *", timezone="UTC"),
    start_date=pendulum.datetime(2025, 1, 1, tz="UTC"),
    catchup=False,  # one run makes up for any that were missed
    max_active_runs=1,
):
    BashOperator(
        task_id="recluster",
        # The values travel in the environment, where the shell cannot take them for commands.
        bash_command='commonality recluster --store="$STORE" --as-of="$DAY"'
        ' --window 30d --keep 14 -- "$INPUT"',
        env={"INPUT": INPUT, "STORE": STORE, "DAY": DAY},
        append_env=True,
        retries=2,
    )
