"""The versions of everything that can change a result."""

import platform
from importlib.metadata import PackageNotFoundError, version

_LIBRARIES = ("numpy", "scipy", "numba", "pyarrow")


def own_version() -> str:
    try:
        return version("commonality-spark")
    except PackageNotFoundError:  # run from a checkout or a zip, without being installed
        return "unknown"


def library_versions() -> dict[str, str]:
    own = {"commonality-spark": own_version(), "python": platform.python_version()}
    return own | {name: version(name) for name in _LIBRARIES}
