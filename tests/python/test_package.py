"""The archive and the wheel, away from the checkout."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PREFIX = ROOT / ".env"

pytestmark = pytest.mark.skipif(Path(sys.prefix) != PREFIX, reason="packages are made from ./run's environment")

SCRIPT = """
import subprocess, sys, pixelloom
assert pixelloom.__file__.startswith(sys.prefix)
renderer = pixelloom.show(headless=True)
try:
    with pixelloom.watch(lambda x: 4 * x, inputs=2) as view:
        view.publish()
    for program, name in ((sys.prefix + "/bin/loom-renderer", "wheel.npy"), (sys.argv[1], "archive.npy")):
        subprocess.run([program, "screenshot", "--size", "2x1", "-o", name], check=True)
finally:
    renderer.terminate()
"""


def test_packages_draw_a_network_with_their_own_libraries(tmp_path):
    made = subprocess.check_output([ROOT / "run", "package"], text=True).splitlines()
    with tarfile.open(next(path for path in made if path.endswith(".tar.xz"))) as archive:
        archive.extractall(tmp_path / "archive", filter="data")
    program = next(tmp_path.glob("archive/*/bin/loom-renderer"))

    # The environment stands in for the host's PyTorch and OpenCL driver.
    host = {name: os.environ[name] for name in ("HOME", "PIXELLOOM_ENDPOINT") if name in os.environ}
    host["OCL_ICD_VENDORS"] = str(PREFIX / "etc/OpenCL/vendors")
    python = tmp_path / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "venv"], check=True, env=host)
    wheel = next(path for path in made if path.endswith(".whl"))
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-index", wheel], check=True, env=host)
    subprocess.run([python, "-c", SCRIPT, program], check=True, cwd=tmp_path, env=host, timeout=200)

    for name in ("wheel.npy", "archive.npy"):
        assert np.load(tmp_path / name).tolist() == [[[-2, 0], [2, 0]]]
    # A trainer may have loaded the host's own, older, C++ library first.
    core = next(tmp_path.glob("venv/lib/*/site-packages/pixelloom/lib/libpixelloom.so"))
    assert b"libstdc++" not in subprocess.check_output(["patchelf", "--print-needed", core])
    assert str(ROOT) not in subprocess.check_output(
        ["ldd", program, core, core.parents[1] / "bin/loom-renderer"], text=True
    )
