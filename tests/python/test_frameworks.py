"""The real stable-baselines3, Lightning and torchrun."""

import subprocess
import sys
import textwrap

import lightning
import pytest
import pytorch_lightning
import stable_baselines3 as sb3
import torch
import zoo
from conftest import grid
from stable_baselines3.common.callbacks import ConvertCallback, EveryNTimesteps

import pixelloom
from pixelloom.lightning import LoomCallback


@pytest.mark.parametrize(
    ("algorithm", "task", "options"),
    [
        (sb3.PPO, "CartPole-v1", {"n_steps": 64}),
        (sb3.PPO, "Pendulum-v1", {"n_steps": 64}),
        (sb3.SAC, "Pendulum-v1", {"buffer_size": 200}),
        (sb3.TD3, "Pendulum-v1", {"buffer_size": 200}),
    ],
)
def test_stable_baselines_policy(renderer, algorithm, task, options):
    def learn(watched):
        agent = algorithm("MlpPolicy", task, seed=1, device="cpu", **options)
        view = pixelloom.watch(agent.policy) if watched else pixelloom.Watch()
        publish = ConvertCallback(lambda *_: view.publish(step=agent.num_timesteps) or True)
        return agent.learn(110, callback=EveryNTimesteps(5, publish)), view

    agent, view = learn(watched=True)
    torch.testing.assert_close(agent.policy.state_dict(), learn(watched=False)[0].policy.state_dict(), rtol=0, atol=0)
    points = grid(agent.observation_space.shape[0])
    renderer.assert_draws(view, agent.policy(points, deterministic=True))


def test_stable_baselines_values_and_distributions(renderer):
    policy = sb3.PPO("MlpPolicy", "CartPole-v1", seed=1, device="cpu").policy
    renderer.assert_draws(pixelloom.watch(policy.predict_values), policy.predict_values(grid(4)))
    view = pixelloom.watch(lambda x: policy.get_distribution(10 * x).distribution)
    renderer.assert_draws(view, policy.get_distribution(10 * grid(4)).distribution.probs)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("package", [lightning, pytorch_lightning])
def test_lightning_callback(renderer, package):
    class Regressor(package.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = torch.nn.Sequential(zoo.mlp(2, 16, 4), torch.nn.Dropout(0.1))

        def forward(self, x):
            return self.net(x)

        def training_step(self, batch):
            self.log("answer", 42.0)
            return (self(batch) - batch[:, :1]).square().mean()

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    model, callback = Regressor(), LoomCallback(name="lit", every=3)
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = package.Trainer(max_epochs=2, accelerator="cpu", callbacks=[callback], **quiet)
    trainer.fit(model, torch.utils.data.DataLoader(grid(), batch_size=50))
    assert callback.watch.last_error is None
    scalars = renderer.wait_for(16, "lit")["scalars"]
    assert (scalars.keys(), scalars["answer"]) == ({"answer", "loss"}, 42)
    renderer.assert_shows(model.eval()(grid()))


def test_torchrun_publishes_from_rank_0(renderer, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    script = tmp_path / "train.py"
    script.write_text(
        textwrap.dedent(f"""
        import torch, pixelloom
        from torch import nn
        rank = int(__import__("os").environ["RANK"])
        torch.distributed.init_process_group("gloo", "file://{tmp_path}/store", rank=rank, world_size=2)
        net = nn.Sequential(nn.Linear(2, 8), nn.BatchNorm1d(8), nn.Tanh(), nn.Linear(8, 1))
        model = nn.parallel.DistributedDataParallel(net)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        with pixelloom.watch(lambda x: model(x), name="wrapped") as wrapped, pixelloom.watch(model) as view:
            for step in range(5):
                model(torch.randn(16, 2)).square().mean().backward()
                optimizer.step()
                for each in (wrapped, view):
                    each.publish(step=step, rank=rank)
        assert view.last_error is wrapped.last_error is None
        if rank == 0:
            torch.save(net.eval()(torch.load("{tmp_path}/points.pt")), "{tmp_path}/truth.pt")
        torch.distributed.destroy_process_group()
        """)
    )
    torch.save(grid(), tmp_path / "points.pt")
    launch = ["--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run([sys.executable, "-m", "torch.distributed.run", *launch, script], check=True, timeout=200)
    assert [(s["name"], s["scalars"]) for s in renderer.streams()] == [("model", {"rank": 0}), ("wrapped", {"rank": 0})]
    renderer.assert_shows(torch.load(tmp_path / "truth.pt"))
