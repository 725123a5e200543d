"""Write the archive that gives executors this package: `lib/` and a `bin/python` that uses it.

It holds the very libraries of the running environment, so driver and executors agree, but no
PySpark, which the cluster brings. Nodes need only the same minor version of Python.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = "commonality-spark"
SAMPLE = ROOT / "examples" / "news.jsonl"
# Kernels for the plainest processor of this architecture load on every node.
PORTABLE = {"NUMBA_CPU_NAME": "generic"}
LAUNCHER = """\
#!/bin/sh
export PYTHONPATH="$(cd "$(dirname "$0")/.." && pwd)/lib${{PYTHONPATH:+:$PYTHONPATH}}"
export NUMBA_CPU_NAME={NUMBA_CPU_NAME}
exec "${{COMMONALITY_PYTHON:-python{version.major}.{version.minor}}}" -S "$@"
"""


def libraries() -> list[metadata.Distribution]:
    """All installed that the package needs, with its extras, apart from PySpark."""
    found: dict[str, metadata.Distribution] = {}
    pending, seen = [(PROJECT, "all")], set()
    while pending:
        name, extra = wanted = pending.pop()
        if wanted in seen or name == "pyspark":
            continue
        seen.add(wanted)
        try:
            found[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:  # an extra that the driver lacks too
            continue
        for needed in map(Requirement, found[name].requires or []):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                pending += [(canonicalize_name(needed.name), e) for e in {"", *needed.extras}]
    return list(found.values())


def library_files(library: metadata.Distribution) -> set[Path]:
    """Relative to site-packages. Of this project only the metadata: its code is the checkout's."""
    files = {Path(file) for file in library.files or [] if file.parts[0] != ".."}
    if canonicalize_name(library.name) == PROJECT:
        return {file for file in files if file.parts[0].endswith(".dist-info")}
    tag = sys.implementation.cache_tag
    files |= {file.parent / "__pycache__" / f"{file.stem}.{tag}.pyc" for file in files}
    return {file for file in files if Path(str(library.locate_file(file))).is_file()}


def compile_kernels(scratch: Path) -> Path:
    """Run the sample through every method, and return the folder of the kernels it compiled."""
    cache = ROOT / "build" / "kernels"
    for number, command in enumerate(
        (["cluster"], ["cluster", "--method", "paper"], ["rules", "learn"])
    ):
        out = scratch / f"run-{number}"
        subprocess.run(
            [sys.executable, ROOT / "jobs" / "run.py", *command, SAMPLE, "--out", out, "--quiet"],
            env=os.environ | PORTABLE | {"NUMBA_CACHE_DIR": str(cache)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return cache / "commonality"


def stage_own_files(staged: Path, kernels: Path) -> None:
    package = staged / "lib" / "commonality_spark"
    shutil.copytree(ROOT / package.name, package, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(package, quiet=1)
    shutil.copytree(kernels, package / "core" / "__pycache__" / "kernels")
    launcher = staged / "bin" / "python"
    launcher.parent.mkdir()
    launcher.write_text(LAUNCHER.format(version=sys.version_info, **PORTABLE))
    launcher.chmod(0o755)


def pack(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        scratch = Path(folder)
        stage_own_files(scratch / "staged", compile_kernels(scratch))
        unfinished = scratch / target.name
        with tarfile.open(unfinished, "w:gz", compresslevel=1, dereference=True) as archive:
            archive.add(scratch / "staged", ".")
            for library in libraries():
                for file in sorted(library_files(library)):
                    archive.add(str(library.locate_file(file)), f"./lib/{file}")
        unfinished.replace(target)


if __name__ == "__main__":
    destination = Path(sys.argv[1]).resolve()
    if not destination.name.endswith((".tar.gz", ".tgz")):
        sys.exit(f"Spark unpacks an archive by its name: end {destination.name} in .tar.gz")
    print(f"Packing {destination}", file=sys.stderr)
    pack(destination)
