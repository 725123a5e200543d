"""The versions of what can change a result."""

import platform
from importlib.metadata import PackageNotFoundError, version

_OWN = "commonality-spark"
_LIBRARIES = (_OWN, "python", "numpy", "scipy", "numba", "pyarrow")
_TRANSPORT = ("spark", "java")  # recorded, but results do not depend on them


def own_version() -> str:
    return _installed(_OWN)


def library_versions() -> dict[str, str]:
    return {name: _installed(name) for name in _LIBRARIES}


def are_installed(recorded: dict[str, str]) -> bool:
    """Whether the versions in a manifest are still the ones here."""
    return all(name in _TRANSPORT or _installed(name) == was for name, was in recorded.items())


def _installed(name: str) -> str:
    try:
        return platform.python_version() if name == "python" else version(name)
    except PackageNotFoundError:  # as when run from a checkout or a zip
        return "unknown"
