"""loom-publisher file."""

import contextlib
import os
import pickle
import subprocess

import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
import zoo
from conftest import eventually, grid
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from torch import nn

pytestmark = pytest.mark.filterwarnings("ignore")


@contextlib.contextmanager
def serving(path, *options):
    log = path.with_name("log")
    with log.open("w") as errors:
        process = subprocess.Popen(["loom-publisher", "file", path, *options], stderr=errors)
    try:
        assert "loom-publisher:" not in eventually(log.read_text)
        yield log
    finally:
        process.terminate()
        assert process.wait() == 0, log.read_text()


def assert_served(renderer, path, outputs, *options):
    with serving(path, *options):
        stream = renderer.wait_for(0, path.stem)
        renderer.assert_shows(outputs)
    return stream


def refusal_of(path):
    result = subprocess.run(["loom-publisher", "file", path], capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize("dynamo", [False, True])
@pytest.mark.parametrize("build", zoo.NETWORKS)
def test_either_onnx_exporter(renderer, tmp_path, build, dynamo):
    model, inputs = build()
    if build is zoo.activations:  # Which one exporter or the other cannot write.
        model.each = nn.ModuleList(f for f in model.each if not isinstance(f, (nn.RReLU, nn.Threshold)))
    if build is zoo.tabular and not dynamo:
        model.glu[0] = nn.Identity()
    if build is zoo.tied_and_normalised and not dynamo:
        model.spectral = nn.Identity()
    path = tmp_path / "model.onnx"
    torch.onnx.export(model.eval(), (torch.randn(3, inputs),), path, dynamo=dynamo, verbose=False)
    assert_served(renderer, path, model(grid(inputs)))


def test_onnx_with_a_free_batch_and_several_named_inputs(renderer, tmp_path):
    class Field(nn.Module):
        def __init__(self):
            super().__init__()
            self.net = zoo.mlp(3, 8, 1)

        def forward(self, t, place):
            return self.net(torch.cat([t.view(t.size(0), 1), place], 1)).squeeze(-1)

    model, path = Field(), tmp_path / "field.onnx"
    free = {"t": {0: "n"}, "place": {0: "n"}}
    example = torch.zeros(4), torch.zeros(4, 2)
    torch.onnx.export(model, example, path, dynamo=False, input_names=["t", "place"], dynamic_axes=free)
    points = grid(3)
    stream = assert_served(renderer, path, model(5 * points[:, 0] + 5, points[:, 1:]), "--inputs", "time:0:10")
    assert [each["name"] for each in stream["inputs"]] == ["time", "place[0]", "place[1]"]


@pytest.mark.parametrize("example", [(1, 2), (2,)])
def test_onnx_exported_for_a_single_point(renderer, tmp_path, example):
    model = zoo.Custom(lambda m, x: m.net(x.view(1, 2)).view(1, 2, 2).sum(2), net=zoo.mlp(2, 8, 4))
    torch.onnx.export(model, (torch.zeros(example),), tmp_path / "one.onnx", dynamo=False)
    assert_served(renderer, tmp_path / "one.onnx", model.net(grid()).view(-1, 2, 2).sum(2))


@pytest.mark.parametrize(
    ("scaler", "labels", "activation"),
    [(StandardScaler, None, "relu"), (MinMaxScaler, ["down", "up"], "tanh"), (RobustScaler, [3, 5, 8], "logistic")],
)
def test_scikit_learn_pipelines(renderer, tmp_path, scaler, labels, activation):
    data = np.random.default_rng(0).normal(0.2, 0.5, (200, 3)).astype(np.float32)
    target = data[:, 0] * data[:, 1] if labels is None else np.array(labels)[data[:, : len(labels)].argmax(1)]
    network = (MLPRegressor if labels is None else MLPClassifier)(
        hidden_layer_sizes=(20, 9), activation=activation, random_state=0
    )
    pipeline = make_pipeline(scaler(), network).fit(data, target)
    onnx.save(to_onnx(pipeline, data[:1]), tmp_path / "pipeline.onnx")
    predict = pipeline.predict if labels is None else pipeline.predict_proba
    assert_served(renderer, tmp_path / "pipeline.onnx", predict(grid(3).numpy()))


@pytest.mark.parametrize("compile_it", [torch.jit.script, lambda model: torch.jit.trace(model.eval(), grid(5))])
def test_torchscript_in_a_folder_with_spaces_and_another_script(renderer, tmp_path, compile_it):
    model = nn.Sequential(nn.Linear(5, 9), nn.BatchNorm1d(9), nn.Dropout(), nn.GELU(), nn.Linear(9, 2))
    path = tmp_path / "мои модели" / "模型 v2.pt"
    path.parent.mkdir()
    with path.open("wb") as file:
        torch.jit.save(compile_it(model), file)
    for options in ([], ["--inputs", "5"]):
        assert_served(renderer, path, model.eval()(grid(5)), *options)


def test_watch_survives_half_written_replaced_and_missing_files(renderer, tmp_path):
    folder = tmp_path / "мои модели"
    folder.mkdir()
    path, data = folder / "模型 1.onnx", folder / "weights é.data"

    def save(model):
        torch.onnx.export(model, (grid(),), folder / "next.onnx", dynamo=False)
        data.unlink(missing_ok=True)
        proto = onnx.load(folder / "next.onnx")
        onnx.save(proto, folder / "next.onnx", save_as_external_data=True, location=data.name, size_threshold=0)
        os.replace(folder / "next.onnx", path)
        return model(grid())

    def complaints():
        return log.read_text().count("waiting for it to change")

    with serving(path, "--watch", "--name", "live") as log:
        first = save(zoo.mlp(2, 8, 1))
        renderer.wait_for(0, "live")
        for damaged in (data, path):
            before = complaints()
            damaged.write_bytes(damaged.read_bytes()[:-20])
            eventually(lambda before=before: complaints() > before)
            assert renderer.streams()[0]["connected"]
            renderer.assert_shows(first)

        second = save(zoo.mlp(2, 5, 5, 3))
        renderer.wait_for(1, "live")
        renderer.assert_shows(second)

        data.write_bytes((-np.fromfile(data, np.float32)).tobytes())
        renderer.wait_for(2, "live")
        assert not torch.allclose(renderer.field(), second.double(), atol=1e-3)


@pytest.mark.parametrize("kind", ["onnx", "torchscript"])
def test_reloads_are_one_run_until_the_inputs_change(renderer, start_mock, tmp_path, kind):
    path, mock = tmp_path / "model", start_mock("beside")
    with serving(path, "--watch", "--endpoint", f"{renderer.endpoint},{mock.endpoint}"):
        for step, sizes in enumerate([(2, 8, 1), (2, 8, 1), (2, 5, 2), (3, 5, 2)]):
            model, points = zoo.mlp(*sizes), grid(sizes[0])
            if kind == "onnx":
                torch.onnx.export(model, (points,), tmp_path / "next", output_names=["value"], dynamo=False)
            else:
                torch.jit.trace(model, points).save(tmp_path / "next")
            os.replace(tmp_path / "next", path)
            renderer.wait_for(step)
            renderer.assert_shows(model(points))
            if step == 2:
                snapshots = mock.received()["snapshots"]
    assert [each["step"] for each in snapshots] == [0, 1, 2]
    assert len({each["run"] for each in snapshots}) == 1
    assert set(snapshots[0]["names"]) >= {"0.weight", "0.bias"}
    names = [["value"], ["value[0]", "value[1]"]] if kind == "onnx" else [["y0"], ["y0", "y1"]]
    assert [each["outputs"] for each in snapshots[1:]] == names


def test_files_without_a_function_say_how_to_export(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    state = zoo.mlp(2, 3).state_dict()
    torch.save(state, tmp_path / "state.pt")
    torch.save(state, tmp_path / "old.pt", _use_new_zipfile_serialization=False)
    torch.save(Trap(), tmp_path / "trap.pt")
    (tmp_path / "trap.pkl").write_bytes(pickle.dumps(Trap()))
    safetensors.torch.save_file(state, tmp_path / "state.safetensors")
    for path in list(tmp_path.iterdir()):
        reason = refusal_of(path)
        assert "no activations" in reason
        assert "torch.onnx.export" in reason
    assert not (tmp_path / "ran").exists()


def test_unusable_files_name_the_cause(tmp_path):
    path = tmp_path / "models" / "model.onnx"
    assert "No such file" in refusal_of(path)
    path.parent.mkdir()
    path.write_text("date,close\n2024-01-02,1.5\n")
    assert "neither ONNX nor TorchScript" in refusal_of(path)

    convolution = nn.Sequential(nn.Unflatten(1, (1, 2)), nn.Conv1d(1, 1, 2))
    torch.onnx.export(convolution, (grid(),), path, dynamo=False)
    assert "ONNX op Conv (node '/1/Conv') is not supported" in refusal_of(path)
    torch.jit.trace(convolution, grid()).save(path)
    assert "convolution" in refusal_of(path)
    torch.onnx.export(nn.Softmax(0), (grid(),), path, dynamo=False)
    assert "across the batch" in refusal_of(path)

    torch.onnx.export(nn.Linear(2, 1), (grid(),), path, dynamo=False)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="data", size_threshold=0)
    (path.parent / "data").rename(tmp_path / "data")
    proto = onnx.load(path, load_external_data=False)
    for tensor in proto.graph.initializer:
        tensor.external_data[0].value = "../data"
    path.write_bytes(proto.SerializeToString())
    assert "outside" in refusal_of(path)
