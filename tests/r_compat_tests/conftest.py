import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from r_compat import session
from support import live


@pytest.fixture
def in_r():
    """Call R code with values, changing none of R's settings on the way."""
    return lambda code, *args: session.call(live.evaluate(code), *args)


@pytest.fixture
def run_python():
    """Run a script in a new interpreter, with these environment variables set or (None) unset."""

    def run(script, **variables):
        paths = [str(Path(session.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
        # Without TZ, R may ask systemd for the time zone, which complains in a container.
        changed = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "TZ": "UTC", **variables}
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            env={name: value for name, value in changed.items() if value is not None},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done

    return run
