"""What the renderer draws, against each network's own forward."""

import copy
import re
from pathlib import Path

import pytest
import torch
import zoo
from conftest import grid
from torch import nn

import pixelloom
from pixelloom._core import core

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs PyTorch with a CUDA device")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("build", zoo.NETWORKS)
def test_network_in_train_mode_is_drawn_as_its_inference(renderer, build, device):
    model, inputs = build()
    truth = copy.deepcopy(model).double().eval()(grid(inputs, torch.float64))
    renderer.assert_draws(pixelloom.watch(model.to(device)), truth)
    assert all(module.training for module in model.modules())


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
def test_parameters_of_any_type_and_layout(renderer, dtype, device):
    model, inputs = zoo.tabular()
    model.to(device, dtype)
    model.out.weight.data = model.out.weight.data.t().contiguous().t()
    model.out.bias.data = torch.randn(2, 5, dtype=dtype, device=device)[:, 3]
    model.glu[0].eps = 1e-6
    renderer.assert_draws(
        pixelloom.watch(model), copy.deepcopy(model).cpu().double().eval()(grid(inputs, torch.float64))
    )


def test_every_other_rule(renderer):
    table = nn.Embedding(3, 2)

    def model(x):
        a, b = 0.9 * x[:, :1], x[:, 1:] + 1.37
        both = torch.cat([a, b, a * b], 1)
        masked, filled = both.clone(), both.clone()
        masked[masked > 1] = -1
        filled[:, [0, 2]] = a
        filled[:, 1].zero_()
        unary = (
            "acos asin asinh sinc atan atanh ceil cosh erf exp2 expm1 floor frac log1p neg round sign sinh tan trunc"
        )
        positive = "log log10 log2 reciprocal rsqrt sqrt"
        binary = (
            "atan2 logaddexp floor_divide fmod ge hypot le logical_or logical_xor maximum minimum ne remainder rsub"
        )
        return (
            [getattr(torch, name)(a + 0.013) for name in unary.split()]
            + [getattr(torch, name)(b) for name in positive.split()]
            + [getattr(torch, name)(3 * a + 0.01, b) for name in binary.split()]
            + [b**a, 2**a, b**1.7, b**-2, a**3, a.lerp(b, 0.3), a.addcmul(a, b, value=2), a.addcdiv(a, b)]
            + [masked, filled, both.masked_fill(~(both < 1), 2), (2.1 * both).long(), both.bool(), both.roll(1, 1)]
            + [both.cumsum(1), both.cumprod(1), both.prod(1), both.logsumexp(1), *torch.var_mean(both, 1)]
            + [(both + 0.003 * torch.arange(3)).argmin(1), both.amax(1), both.norm(1, 1), (both > 1).any(1)]
            + [(both > 0.01).all(1), both.gather(1, both.argmax(1, keepdim=True)), x.repeat(1, 2)]
            + [torch.logit(a, eps=0.1), a.log().nan_to_num(0.5, neginf=-3), torch.cdist(x, table.weight)]
            + [nn.functional.instance_norm(torch.cat([both, both + a], 1).view(-1, 2, 3))]
            + [both.scatter(1, both.argmax(1, keepdim=True), 7)]
            + [nn.functional.pad(both, (1, -1), value=0.5), both[:, torch.tensor([True, False, True])]]
            + [x @ table(torch.tensor(2)), torch.bmm(both[:, :, None], x[:, None, :]), (table.weight @ x.t()).t()]
        )

    renderer.assert_draws(pixelloom.watch(model, inputs=2), model(grid()))


def test_raw_prices_keep_their_digits(renderer):
    prices = 100_000 + 50 * torch.randn(200, 2)
    model = nn.Sequential(nn.BatchNorm1d(2, momentum=1.0), zoo.mlp(2, 16, 1))
    model(prices)
    view = pixelloom.watch(model, inputs=[("bid", 99_900, 100_100), ("ask", 99_900, 100_100)])
    renderer.assert_draws(view, copy.deepcopy(model).double().eval()(100_000 + 100 * grid(dtype=torch.float64)))


def test_docs_list_the_op_table():
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text().partition("## Ops")[2]
    rows = re.findall(r"^\| ([A-Z][a-z ]+) \| (`.*`) \|$", page, re.MULTILINE)
    listed = [f"{group}: {ops.replace('`', '')}" for group, ops in rows]
    assert listed == core.loom_supported_ops().decode().splitlines()
