"""Run a command in a local environment that has R, caret and this project.

    python tools/with_r.py pytest --require-r
    python tools/with_r.py --environment xgboost pytest --require-r

The environment, .renv, is built from environment.yml on first use, and again when that file or
pyproject.toml changes. It needs Python with pip, on Linux or macOS, and no conda tool.
A model that needs another R has its own: .renv-NAME, built from environments/NAME.yml.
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
OTHER_RECIPES = {path.stem: path for path in sorted((ROOT / "environments").glob("*.yml"))}


def pip_install(python: str | Path, *arguments: str) -> None:
    subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)


def install_conda_packages(recipe_file: Path, prefix: Path) -> list[str]:
    """Return what the recipe leaves for pip."""
    with tempfile.TemporaryDirectory() as tools:
        pip_install(sys.executable, "--target", tools, "py-rattler>=0.20", "pyyaml")
        sys.path.insert(0, tools)
        rattler, yaml = map(importlib.import_module, ("rattler", "yaml"))
        recipe = yaml.safe_load(recipe_file.read_text())
        for_conda = [one for one in recipe["dependencies"] if isinstance(one, str)]

        async def build() -> None:
            machine = rattler.VirtualPackage.detect()
            packages = await rattler.solve(recipe["channels"], for_conda, virtual_packages=machine)
            await rattler.install(packages, target_prefix=prefix, show_progress=False)

        asyncio.run(build())
    return [name for one in recipe["dependencies"] if isinstance(one, dict) for name in one["pip"]]


def main(command: list[str]) -> None:
    name, recipe, prefix = "", ROOT / "environment.yml", ROOT / ".renv"
    if len(command) > 1 and command[0] == "--environment":
        _, name, *command = command
        if name not in OTHER_RECIPES:
            sys.exit(f"There is no environment {name!r}. Choose from {', '.join(OTHER_RECIPES)}.")
        recipe, prefix = OTHER_RECIPES[name], ROOT / f".renv-{name}"
    if not command or command[0] == "--environment":
        sys.exit(__doc__)
    for other_installation in ("R_HOME", "PYTHONHOME", "VIRTUAL_ENV"):
        os.environ.pop(other_installation, None)
    os.environ["PATH"] = os.pathsep.join([str(prefix / "bin"), os.environ.get("PATH", "")])
    os.environ["PYCARETFOLDS_ENVIRONMENT"] = name  # tells the tests which R this is

    sources = recipe.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    digest, stamp = hashlib.sha256(sources).hexdigest(), prefix / "built-from"
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Building {prefix} from {recipe.name}...", file=sys.stderr, flush=True)
        for_pip = install_conda_packages(recipe, prefix)
        pip_install(prefix / "bin" / "python", "--editable", f"{ROOT}[dev]", *for_pip)
        stamp.write_text(digest)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
