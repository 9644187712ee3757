"""A run of twenty steps, of which 7 and those past 11 are broken, and what a renderer must come to know of it."""

import math

import torch


def train(model, view, before_each=lambda step: None):
    """Every tensor that the watch is given changes in place afterwards."""
    loss = torch.zeros((), device=model.weight.device)
    for step in range(1, 21):
        before_each(step)
        model.weight.data.fill_(step)
        model.bias.data.fill_(math.nan if step == 7 or step > 11 else 0)
        view.publish(step=step, loss=loss.fill_(step), rate=0.5, count=loss.long())
        view.features(model.weight)
        view.points(model.weight, loss.view(1))
        view.target(model.weight)
    model.weight.data.fill_(-1)


def assert_whole(received):
    snapshots = received["snapshots"]
    assert [(each["step"], each["broken"]) for each in snapshots if each["landmark"]] == [(6, False), (7, True)]
    assert all(each["step"] in each["weights"] for each in snapshots)
    assert snapshots[-1]["step"] == 20
    steps = range(1, 21)
    assert received["curves"]["loss"] == received["curves"]["count"] == [[step, step] for step in steps]
    assert received["curves"]["rate"] == [[step, 0.5] for step in steps]
    assert received["features"] == [{"sequence": step, "values": [step, step]} for step in steps]
    assert (received["points"]["values"], received["target"]["values"]) == ([20] * 3, [20] * 2)
