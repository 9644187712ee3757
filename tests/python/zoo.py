"""Networks that people train. Each builder returns a module and its number of inputs."""

import math

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import parametrizations


class Custom(nn.Module):
    """A module from its parts and its forward pass."""

    def __init__(self, forward, **parts):
        super().__init__()
        self.run = forward
        for name, part in parts.items():
            if type(part) is torch.Tensor:
                self.register_buffer(name, part)
            else:
                setattr(self, name, part)

    def forward(self, x):
        return self.run(self, x)


def mlp(*widths, activation=nn.Tanh):
    layers = [layer for i in range(1, len(widths)) for layer in (nn.Linear(widths[i - 1], widths[i]), activation())]
    return nn.Sequential(*layers[:-1])


def siren():
    def forward(m, x):
        return m.c(torch.sin(2.5 * m.b(torch.sin(m.omega * m.a(x)))))

    return Custom(forward, a=nn.Linear(2, 48), b=nn.Linear(48, 48), c=nn.Linear(48, 3), omega=47.0), 2


def fourier_features():
    def forward(m, x):
        angles = 2 * math.pi * x @ m.frequencies.T
        return m.head(torch.cat([angles.sin(), angles.cos()], -1))

    return Custom(forward, frequencies=4 * torch.randn(256, 2), head=mlp(512, 64, 3, activation=nn.ReLU)), 2


def nerf():
    def forward(m, x):
        angles = x[..., None] * 2.0 ** torch.arange(6, dtype=x.dtype, device=x.device) * math.pi
        encoded = torch.cat([x, torch.stack([angles.sin(), angles.cos()], -1).flatten(1)], 1)
        return m.tail(torch.cat([encoded, functional.relu(m.body(encoded), inplace=True)], 1)).sigmoid()

    return Custom(forward, body=nn.Linear(39, 50), tail=mlp(89, 50, 3, activation=nn.ReLU)), 3


def physics_informed():
    def forward(m, x):
        hidden = torch.tanh(10 * m.scale * m.a((x - m.low) / 1.5 - 1))
        return x[:, 0:1] * (1 - x[:, 0:1]) * m.b(hidden) + x[:, [1]] ** 2 * torch.exp(-x[:, 0]).unsqueeze(1)

    scale = nn.Parameter(torch.tensor(0.3))
    return Custom(forward, a=nn.Linear(2, 20), b=nn.Linear(20, 1), scale=scale, low=torch.tensor([-1.0, -2.0])), 2


def classifier():
    return Custom(lambda m, x: (m.net(x).softmax(1), functional.log_softmax(m.net(x), -1)), net=mlp(2, 33, 5)), 2


def policy():
    def forward(m, x):
        hidden = m.trunk(x).relu_()
        mean = m.action(hidden)
        return 2 * mean.tanh(), m.log_std.clamp(-20, 2).exp().expand_as(mean), m.value(hidden).squeeze(-1)

    trunk, log_std = mlp(8, 400, 300, activation=nn.ReLU), nn.Parameter(torch.full([2], -3.0))
    return Custom(forward, trunk=trunk, action=nn.Linear(300, 2), value=nn.Linear(300, 1), log_std=log_std), 8


def tabular():
    def forward(m, x):
        hidden = m.stem((x - m.mean) / m.deviation)
        value, gate = m.block(hidden).chunk(2, dim=1)
        hidden = hidden + value * torch.sigmoid(gate)
        return m.out(hidden + m.glu(hidden))

    model = Custom(
        forward,
        mean=torch.randn(1024) / 50,
        deviation=torch.rand(1024) / 10 + 0.05,
        stem=nn.Sequential(nn.Linear(1024, 37), nn.BatchNorm1d(37), nn.GELU(), nn.Dropout(0.5)),
        block=nn.Sequential(nn.LayerNorm(37), nn.Linear(37, 74)),
        glu=nn.Sequential(nn.RMSNorm(37), nn.Linear(37, 74), nn.GLU(), nn.SiLU(inplace=True)),
        out=nn.Linear(37, 2),
    )
    model(torch.randn(64, 1024) / 10)  # So that the running statistics are not the initial ones.
    return model, 1024


def tied_and_normalised():
    def forward(m, x):
        return functional.linear(m.spectral(m.normed(m.encode(x).tanh()).sin()), m.encode.weight.t())

    normed = parametrizations.weight_norm(nn.Linear(9, 9))
    spectral = parametrizations.spectral_norm(nn.Linear(9, 9))
    return Custom(forward, encode=nn.Linear(2, 9, bias=False), normed=normed, spectral=spectral), 2


def radial_basis():
    def forward(m, x):
        distances = (x[:, None, :] - m.centres).pow(2).sum(-1)
        weights = functional.normalize(torch.exp(-3 * distances), dim=1)
        return torch.einsum("bk,ko->bo", weights, m.values), distances.min(1).values, weights.std(1)

    return Custom(forward, centres=nn.Parameter(torch.randn(30, 2)), values=nn.Parameter(torch.randn(30, 2))), 2


def writes_through_views():
    def forward(m, x):
        hidden = m.net(x)
        out = torch.zeros(x.shape[0], 4, dtype=x.dtype, device=x.device)
        out[:, 1:3] = hidden[:, [5, 0]]
        out[:, 2] *= hidden.view(-1, 2, 3).norm(dim=2).mean(1)
        first, rest = hidden.split([1, 5], dim=1)
        return out + torch.where((x[:, :1] > 0.1) & (first < 9), rest.flip(1)[:, ::2].sum(1, keepdim=True), first)

    return Custom(forward, net=mlp(2, 13, 6)), 2


def activations():
    kinds = "CELU ELU GELU GLU Hardshrink Hardsigmoid Hardswish Hardtanh LeakyReLU LogSigmoid Mish PReLU ReLU ReLU6"
    kinds += " RReLU SELU SiLU Sigmoid Softplus Softshrink Softsign Tanh Tanhshrink"
    each = nn.ModuleList([getattr(nn, kind)() for kind in kinds.split()])
    each += [
        nn.GELU("tanh"),
        nn.Softmin(1),
        nn.Threshold(0.1, -1),
        nn.Softplus(beta=3),
        nn.PReLU(4),
        nn.GroupNorm(1, 4),
    ]
    return Custom(lambda m, x: [f(8 * m.net(x)) for f in m.each], net=mlp(2, 13, 4), each=each), 2


NETWORKS = [
    siren,
    fourier_features,
    nerf,
    physics_informed,
    classifier,
    policy,
    tabular,
    tied_and_normalised,
    radial_basis,
    writes_through_views,
    activations,
]
