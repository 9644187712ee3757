"""Times watch, publish and close through each front, and a renderer's restart and rest."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

import pixelloom

SHAPES = [(16, 1), (1000, 3)]


def mlp(width, depth):
    widths = [2, *[width] * depth]
    hidden = [layer for pair in itertools.pairwise(widths) for layer in (nn.Linear(*pair), nn.Tanh())]
    return nn.Sequential(*hidden, nn.Linear(width, 3))


def microseconds(body):
    start = time.perf_counter()
    body()
    return 1e6 * (time.perf_counter() - start)


def median_of(body):
    times, end = [], time.perf_counter() + 1
    while time.perf_counter() < end:
        times.append(microseconds(body))
    return statistics.median(times)


def python_row(shape, device):
    model = mlp(*shape).to(device)
    count = sum(parameter.numel() for parameter in model.parameters())
    source, target = np.ones(count, np.float32), np.ones(count, np.float32)
    copy = median_of(lambda: np.copyto(target, source))
    pixelloom.watch(model).close()  # PyTorch starts up on first use.
    views = []
    watch = microseconds(lambda: views.append(pixelloom.watch(model)))
    publish = median_of(lambda: views[0].publish(loss=0.5))
    return count, watch, publish, copy, microseconds(views[0].close)


def training_speed(device):
    """With a publish at every step, as a share of the speed without, in alternating rounds."""
    model = mlp(256, 4).to(device)
    points = torch.rand(65536 if device == "cuda" else 512, 2, device=device)
    optimizer, view = torch.optim.Adam(model.parameters()), pixelloom.watch(model)

    def train(publishing):
        for _ in range(200):
            optimizer.zero_grad()
            loss = model(points).square().mean()
            loss.backward()
            optimizer.step()
            if publishing:
                view.publish(loss=loss)
        loss.item()

    rounds = [[microseconds(lambda each=each: train(each)) for each in (False, True)] for _ in range(9)][2:]
    return statistics.median(off / on for off, on in rounds), statistics.median(off for off, _ in rounds) / 200e3


def status():
    return json.loads(subprocess.check_output([pixelloom._renderer.PROGRAM, "status"]))


def restart_and_rest():
    """From "ready" to the first picture of an idle trainer, then the share of a core used at rest."""
    with pixelloom.watch(mlp(64, 3)) as view:
        view.publish()
        delays = []
        for restart in range(8):
            command = [pixelloom._renderer.PROGRAM, "--headless", "--max-seconds", "60"]
            with subprocess.Popen(command, stderr=subprocess.PIPE) as renderer:
                renderer.stderr.readline()
                ready = time.perf_counter()
                while not status()["shown"]:
                    pass
                delays.append(1e3 * (time.perf_counter() - ready))
                if restart == 7:
                    time.sleep(3)
                    before = cpu_seconds(renderer.pid)
                    time.sleep(5)
                    rest = (cpu_seconds(renderer.pid) - before) / 5
                renderer.kill()
    return max(delays[1:]), rest


def cpu_seconds(pid):
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    device = parser.parse_args().device
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PIXELLOOM_ENDPOINT"] = f"ipc://{folder}/socket"
        print(f"Microseconds, with no renderer and the weights on {device}")
        print(f"{'front':<8}" + "".join(f"{title:>12}" for title in ("weights", "watch", "publish", "memcpy", "close")))
        command = ["loom-bench-publish", device, *map(str, itertools.chain(*SHAPES))]
        rows = [("C++", map(float, line.split())) for line in subprocess.check_output(command).splitlines()]
        for front, (count, *times) in rows + [("Python", python_row(shape, device)) for shape in SHAPES]:
            print(f"{front:<8}{count:>12.0f}" + "".join(f"{each:>12.2f}" for each in times))
        print(
            "Training with a publish at every step: {:.1%} of full speed ({:.1f} ms a step)".format(
                *training_speed(device)
            )
        )
        print(
            "Restarted renderer to picture, worst of 7: {:.0f} ms. At rest: {:.2%} of a core".format(
                *restart_and_rest()
            )
        )


if __name__ == "__main__":
    main()
