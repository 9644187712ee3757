import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import torch

import pixelloom

WIDTH, HEIGHT = 23, 17


def grid(inputs=2, dtype=torch.float32):
    """The pixel centres, top row first, for inputs in [-1, 1]."""
    right, up = ((2 * torch.arange(count, dtype=torch.float64) + 1) / count - 1 for count in (WIDTH, HEIGHT))
    points = torch.cartesian_prod(-up, right).flip(1)
    return torch.nn.functional.pad(points, (0, inputs - 2)).to(dtype)


def as_table(outputs):
    parts = outputs if isinstance(outputs, (tuple, list)) else [outputs]
    return torch.cat([torch.as_tensor(part).detach().cpu().double().reshape(len(part), -1) for part in parts], 1)


def eventually(condition):
    """The patience is for loaded machines, and measures nothing."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return result


class Renderer:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.endpoint = f"ipc://{folder}/socket"
        self.process = pixelloom.show(endpoint=self.endpoint, headless=True, size=(8, 8))

    def ask(self, *command):
        return subprocess.check_output(["loom-renderer", *command, "--endpoint", self.endpoint])

    def status(self):
        return json.loads(self.ask("status"))

    def streams(self):
        return self.status()["streams"]

    def wait_for(self, step, name="model"):
        return eventually(lambda: next((s for s in self.streams() if (s["name"], s["step"]) == (name, step)), None))

    def field(self):
        self.ask("screenshot", "-o", self.folder / "field.npy", "--size", f"{WIDTH}x{HEIGHT}")
        return torch.from_numpy(np.load(self.folder / "field.npy")).double().reshape(WIDTH * HEIGHT, -1)

    def assert_shows(self, outputs):
        """To 1e-4 of the range of the outputs."""
        truth = as_table(outputs)
        span = float(truth.max() - truth.min())
        assert span > 0
        torch.testing.assert_close(self.field(), truth, rtol=0, atol=1e-4 * span)

    def assert_draws(self, view, outputs):
        step = time.monotonic_ns()
        view.publish(step=step)
        assert view.last_error is None
        self.wait_for(step)
        self.assert_shows(outputs)


@pytest.fixture
def renderer(socket_folder):
    running = Renderer(socket_folder)
    yield running
    running.process.terminate()
    running.process.wait()


@pytest.fixture(autouse=True)
def socket_folder(monkeypatch):
    """No test reaches the user's own renderer."""
    folder = tempfile.mkdtemp(prefix="loom-test-", dir="/tmp")  # Short, because socket paths are.
    monkeypatch.setenv("PIXELLOOM_ENDPOINT", f"ipc://{folder}/socket")
    torch.manual_seed(1)
    yield folder
    shutil.rmtree(folder)


class MockRenderer:
    def __init__(self, endpoint):
        self.endpoint = endpoint
        self.process = subprocess.Popen(["loom-mock-renderer", endpoint], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout.readline() == b"ready\n"

    def received_from(self, view):
        assert view.close() is pixelloom.Outcome.DELIVERED
        assert view.last_error is None
        return self.received()

    def received(self):
        """Ends it. A NaN comes as None."""
        return json.loads(self.process.communicate()[0])


@pytest.fixture
def start_mock(socket_folder):
    started = []

    def start(name="socket"):
        started.append(MockRenderer(f"ipc://{socket_folder}/{name}"))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.wait()


@pytest.fixture
def mock(start_mock):
    return start_mock()
