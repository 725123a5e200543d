"""The kernel cache, through new processes that use a copy of it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from commonality_spark.core import compiled

pytestmark = pytest.mark.slow

KERNEL = """
from compiled import kernel
from constants import OFFSET

@kernel
def shifted(value):
    return {factor} * value + OFFSET
"""
CALL = """
import first, second
for module in (first, second):
    print(module.shifted(1), "compiled" if module.shifted.stats.cache_misses else "loaded")
"""


@pytest.fixture
def install(tmp_path):
    folder = tmp_path / "install"
    folder.mkdir()
    shutil.copy(compiled.__file__, folder)
    (folder / "constants.py").write_text("OFFSET = 10")
    (folder / "first.py").write_text(KERNEL.format(factor=1))
    (folder / "second.py").write_text(KERNEL.format(factor=2))
    return folder


def start(install, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-B", "-c", CALL],
        cwd=install,
        env=inherited | variables,
        stdout=subprocess.PIPE,
        text=True,
    )


def run(install, **variables):
    return start(install, **variables).communicate()[0].splitlines()


def test_workers_compile_once_between_them_and_a_copy_not_at_all(install, tmp_path):
    workers = [start(install) for _ in range(2)]
    lines = [line for worker in workers for line in worker.communicate()[0].splitlines()]
    assert sorted(lines) == ["11 compiled", "11 loaded", "12 compiled", "12 loaded"]
    copy = shutil.copytree(install, tmp_path / "elsewhere", copy_function=shutil.copy)
    assert run(copy) == ["11 loaded", "12 loaded"]


def test_only_what_changed_or_was_damaged_compiles_again(install):
    run(install)
    (install / "second.py").write_text(KERNEL.format(factor=3))
    assert run(install) == ["11 loaded", "13 compiled"]
    (entry,) = install.rglob("first.*.kernel")
    entry.write_bytes(entry.read_bytes()[:100])
    assert run(install) == ["11 compiled", "13 loaded"]
    (install / "constants.py").write_text("OFFSET = 20")
    assert run(install) == ["21 compiled", "23 compiled"]


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_caches_elsewhere(install, tmp_path, home_is_writable):
    blocked = install / "__pycache__"
    blocked.touch()  # a file in the folder's place stops even root
    home = tmp_path / "home" if home_is_writable else blocked
    variables = {"XDG_CACHE_HOME": str(home), "TMPDIR": str(tmp_path)}
    assert run(install, **variables) == ["11 compiled", "12 compiled"]
    assert run(install, **variables) == ["11 loaded", "12 loaded"]
    assert len(list(Path(home if home_is_writable else tmp_path).rglob("*.kernel"))) == 2
