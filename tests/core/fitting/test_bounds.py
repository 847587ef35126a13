import os
import subprocess
import sys
from pathlib import Path


def test_no_kernel_leaves_its_arrays(tmp_path):
    # numba's cache ignores the bounds-check setting, so this needs an empty one.
    environment = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-qx", Path(__file__).with_name("checked_bounds.py")]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
