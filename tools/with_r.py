"""Run a command in a local environment that has R, caret and this project.

    python tools/with_r.py pytest --require-r

The environment, .renv, is built from environment.yml on first use, and again when that file or
pyproject.toml changes. It needs Python with pip, on Linux or macOS, and no conda tool.
"""

import asyncio
import hashlib
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PREFIX = ROOT / ".renv"
RECIPE = ROOT / "environment.yml"
STAMP = PREFIX / "built-from"


def pip_install(python: str | Path, *arguments: str) -> None:
    subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)


def install_conda_packages() -> None:
    with tempfile.TemporaryDirectory() as tools:
        pip_install(sys.executable, "--target", tools, "py-rattler>=0.20", "pyyaml")
        sys.path.insert(0, tools)
        rattler, yaml = map(importlib.import_module, ("rattler", "yaml"))
        recipe = yaml.safe_load(RECIPE.read_text())

        async def build() -> None:
            machine = rattler.VirtualPackage.detect()
            packages = await rattler.solve(
                recipe["channels"], recipe["dependencies"], virtual_packages=machine
            )
            await rattler.install(packages, target_prefix=PREFIX, show_progress=False)

        asyncio.run(build())


def main(command: list[str]) -> None:
    if not command:
        sys.exit(__doc__)
    sources = RECIPE.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    digest = hashlib.sha256(sources).hexdigest()
    if not STAMP.exists() or STAMP.read_text() != digest:
        print(f"Building {PREFIX} from {RECIPE.name}...", file=sys.stderr, flush=True)
        install_conda_packages()
        pip_install(PREFIX / "bin" / "python", "--editable", f"{ROOT}[dev]")
        STAMP.write_text(digest)
    for other_installation in ("R_HOME", "PYTHONHOME", "VIRTUAL_ENV"):
        os.environ.pop(other_installation, None)
    os.environ["PATH"] = os.pathsep.join([str(PREFIX / "bin"), os.environ.get("PATH", "")])
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
