"""loom-publisher demo."""

import datetime
import subprocess

import numpy as np
import pytest


def run_demo(*arguments):
    return subprocess.run(["loom-publisher", "demo", *arguments], capture_output=True, text=True, check=False)


def received_from(mock, *arguments):
    result = run_demo(*arguments)
    assert result.returncode == 0, result.stderr
    assert "warning" not in result.stderr
    return mock.received()


def cells(array):
    return np.reshape(array["values"], array["shape"]).squeeze()


def write_prices(path, closes):
    days = (datetime.date(2001, 1, 1) + datetime.timedelta(day) for day in range(len(closes)))
    path.write_text("Date,Close\n" + "".join(f"{day},{close:.4f}\n" for day, close in zip(days, closes, strict=True)))
    return path


def test_pinn_approaches_a_target_that_solves_its_equation(mock):
    received = received_from(mock, "pinn", "--steps", "1500")
    assert received["curves"]["true error"][-1][1] < 0.1
    u = cells(received["target"])[::-1]
    u_tt = np.diff(u, 2, axis=0)[:, 1:-1] / (1.5 / len(u)) ** 2
    u_xx = np.diff(u, 2, axis=1)[1:-1] * len(u) ** 2
    assert np.abs(u_tt - u_xx).mean() < 0.01 * np.abs(u_xx).mean()
    assert u[0].argmax() / len(u) == pytest.approx(0.35, abs=0.01)
    assert np.abs(u[:, [0, -1]]).max() < 0.01


def test_spiral_sends_three_arms_and_tells_them_apart(mock):
    received = received_from(mock, "spiral", "--steps", "600")
    assert set(cells(received["points"])[:, 2]) == {0, 1, 2}
    assert received["curves"]["accuracy"][-1][1] > 0.95


def test_image_sends_its_picture(mock):
    picture = cells(received_from(mock, "image", "--steps", "1")["target"])
    assert picture.shape[2] == 3
    assert 0 <= picture.min() < picture.max() <= 1


def test_trading_finds_the_pattern_in_generated_bars(mock):
    received = received_from(mock, "trading", "--steps", "3000")
    assert received["curves"]["cycle"][-1] == [3000, 12]
    assert received["curves"]["hit rate"][-1][1] > 0.56
    assert cells(received["points"]).shape == (2000, 11)
    assert received["features"][-1]["sequence"] == 3001


def test_trading_knows_nothing_of_later_bars(start_mock, tmp_path):
    """The first 250 steps train on half of the bars and call the next 150."""
    closes = 100 * np.exp(np.random.default_rng(1).normal(0, 0.01, 600).cumsum())

    def first_cycle(doubled_from):
        path = write_prices(tmp_path / "prices.csv", closes * (1 + (np.arange(600) >= doubled_from)))
        received = received_from(start_mock(), "trading", "--prices", path, "--steps", "250")
        return received["curves"], received["features"], received["points"], received["snapshots"][-1]["weights"]

    assert first_cycle(600) == first_cycle(450) != first_cycle(449)


def test_trading_sums_up_a_file_and_ends_with_it(tmp_path):
    result = run_demo("trading", "--prices", write_prices(tmp_path / "still.csv", [5] * 200), "--steps", "9999")
    assert "read 200 bars from 2001-01-01 00:00:00 to 2001-07-19 00:00:00; last close 5," in result.stderr
    assert "stopped at step 200" in result.stderr
    result = run_demo("trading", "--prices", write_prices(tmp_path / "short.csv", [5] * 199))
    assert result.returncode == 1
    assert "needs 200 bars" in result.stderr
