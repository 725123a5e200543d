"""The oldest release series that pyproject.toml allows of each library, as pip requirements."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for_users = [extras[name] for name in extras.keys() - {"dev", "benchmarks"}]
for requirements in (project["dependencies"], *for_users):
    for requirement in requirements:
        if floor := re.match(r"([\w.-]+)>=([\d.]+)", requirement):
            print(f"{floor[1]}=={floor[2]}.*")
