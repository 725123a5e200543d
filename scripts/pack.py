"""Write the archive that gives executors this package: `lib/` and a `bin/python` that uses it.

It holds the very libraries of the running environment, so driver and executors agree, but no
PySpark, which the cluster brings. Nodes need only the same minor version of Python.
"""

import argparse
import compileall
import io
import os
import shutil
import sys
import tarfile
import tempfile
import tomllib
from contextlib import redirect_stdout
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from commonality_spark.cli import main
from commonality_spark.engine.session import open_engine

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SAMPLE = ROOT / "examples" / "news.jsonl"
# Kernels for the plainest processor of this architecture load on every node.
PORTABLE = {"NUMBA_CPU_NAME": "generic"}
LAUNCHER = """\
#!/bin/sh
export PYTHONPATH="$(cd "$(dirname "$0")/.." && pwd)/lib${{PYTHONPATH:+:$PYTHONPATH}}"
export NUMBA_CPU_NAME={NUMBA_CPU_NAME}
exec "${{COMMONALITY_PYTHON:-python{version.major}.{version.minor}}}" -S "$@"
"""


def libraries(extras: list[str]) -> list[metadata.Distribution]:
    """All that the package needs, and those of its extras that are installed, but not PySpark."""
    found: dict[str, metadata.Distribution] = {}
    pending, seen = [(PROJECT["name"], extra) for extra in ("", *extras)], set()
    while pending:
        name, extra = wanted = pending.pop()
        if wanted in seen or name == "pyspark":
            continue
        seen.add(wanted)
        if name == PROJECT["name"]:
            requires = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
        else:
            try:
                found[name] = metadata.distribution(name)
            except metadata.PackageNotFoundError:
                print(f"Leaving out {name}, which is not installed here", file=sys.stderr)
                continue
            requires = found[name].requires or []
        for needed in map(Requirement, requires):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                pending += [(canonicalize_name(needed.name), e) for e in {"", *needed.extras}]
    return list(found.values())


def library_files(library: metadata.Distribution) -> set[Path]:
    """Relative to site-packages, with their bytecode."""
    files = {Path(file) for file in library.files or [] if file.parts[0] != ".."}
    tag = sys.implementation.cache_tag
    files |= {file.parent / "__pycache__" / f"{file.stem}.{tag}.pyc" for file in files}
    return {file for file in files if Path(str(library.locate_file(file))).is_file()}


def compile_kernels(scratch: Path) -> Path:
    """Run the sample through the commands, and return the folder of the kernels they compiled."""
    cache = ROOT / "build" / "kernels"
    os.environ.update(PORTABLE, NUMBA_CACHE_DIR=str(cache))  # before anything imports Numba
    commands = (
        ["cluster", SAMPLE, "--out", scratch / "run"],
        ["cluster", SAMPLE, "--out", scratch / "paper", "--method", "paper"],
        ["assign", scratch / "run", SAMPLE, "--out", scratch / "assigned"],
        ["rules", "learn", SAMPLE, "--out", scratch / "rules"],
        ["rules", "apply", scratch / "rules", SAMPLE, "--out", scratch / "applied"],
    )
    with open_engine(progress=False) as engine, redirect_stdout(io.StringIO()):
        _ = engine.context  # the commands find it running, and share it
        for command in commands:
            if code := main([*map(str, command), "--quiet"]):
                sys.exit(code)
    return cache / "commonality"


def stage_own_files(staged: Path, kernels: Path) -> None:
    package = staged / "lib" / "commonality_spark"
    shutil.copytree(ROOT / package.name, package, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(package, quiet=1)
    shutil.copytree(kernels, package / "core" / "__pycache__" / "kernels")
    record = staged / "lib" / f"{package.name}-{PROJECT['version']}.dist-info" / "METADATA"
    record.parent.mkdir()  # for the manifest, where the driver too runs from the archive
    record.write_text(
        f"Metadata-Version: 2.1\nName: {PROJECT['name']}\nVersion: {PROJECT['version']}\n"
    )
    launcher = staged / "bin" / "python"
    launcher.parent.mkdir()
    launcher.write_text(LAUNCHER.format(version=sys.version_info, **PORTABLE))
    launcher.chmod(0o755)


def pack(target: Path, extras: list[str]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        scratch = Path(folder)
        stage_own_files(scratch / "staged", compile_kernels(scratch))
        unfinished = scratch / target.name
        with tarfile.open(unfinished, "w:gz", compresslevel=1, dereference=True) as archive:
            archive.add(scratch / "staged", ".")
            for library in libraries(extras):
                for file in sorted(library_files(library)):
                    archive.add(str(library.locate_file(file)), f"./lib/{file}")
        unfinished.replace(target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/pack.sh", description=__doc__)
    parser.add_argument("archive", nargs="?", type=Path, default=ROOT / "build/environment.tar.gz")
    extras = PROJECT["optional-dependencies"]
    parser.add_argument("--extras", nargs="*", choices=extras, default=["all"])
    args = parser.parse_args()
    if not args.archive.name.endswith((".tar.gz", ".tgz")):
        parser.error(f"Spark unpacks an archive by its name: end {args.archive} in .tar.gz")
    print(f"Packing {args.archive}", file=sys.stderr)
    pack(args.archive.resolve(), args.extras)
