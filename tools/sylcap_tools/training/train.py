"""The training loop of both models. It resumes where it stopped, and runs alone or under torchrun."""

import json
import os
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from torch import distributed, nn
from tqdm import tqdm

from sylcap.acoustics import MODEL_FILE
from sylcap.errors import SylcapError
from sylcap.features import FRAME_S
from sylcap_tools.training.evaluate import phone_error_rates
from sylcap_tools.training.export import restore
from sylcap_tools.training.networks import DraftNetwork, ReviewNetwork, build_network
from sylcap_tools.training.objectives import DraftObjective, ReviewObjective
from sylcap_tools.training.recipes import Recipe, Schedule, load_recipe
from sylcap_tools.training.scenes import Scene, load_scenes


def _checkpoint(recipe: Recipe, work: Path) -> Path:
    return work / f"{recipe.name}.pt"


def load_trained(recipe_path: Path, work: Path) -> ReviewNetwork | DraftNetwork:
    """The network from its checkpoint in `work` or, with none there, from the model beside its recipe."""
    recipe = load_recipe(recipe_path)
    network = build_network(recipe)
    if (checkpoint := _checkpoint(recipe, work)).exists():
        network.load_state_dict(network.state_dict() | torch.load(checkpoint, "cpu")["weights"])
    elif (shipped := recipe_path.with_name(MODEL_FILE)).exists():
        restore(network, shipped)
    else:
        raise SylcapError(f"no {checkpoint} and no {shipped}; run `sylcap-tools train {recipe_path}` first")
    return network


def train(recipe_path: Path, work: Path, from_shipped: bool = False) -> None:
    recipe = load_recipe(recipe_path)
    schedule, checkpoint = recipe.schedule, _checkpoint(recipe, work)
    scenes = [scene for scene in load_scenes(work, "train") if recipe.streaming or scene.words is not None]
    if not scenes:
        raise SylcapError(f"{work} holds no scenes; run `sylcap-tools scenes` first")
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    torch.manual_seed(0)
    network = load_trained(recipe_path, work) if from_shipped or checkpoint.exists() else build_network(recipe)
    objective: DraftObjective | ReviewObjective
    if recipe.streaming and isinstance(network, DraftNetwork):
        teacher = load_trained(recipe.streaming.teacher, work).head
        if not from_shipped and not checkpoint.exists():  # it is pulled toward the hidden state that these layers read
            network.head.exit.load_state_dict(teacher.exit.state_dict())
            network.head.norm.load_state_dict(teacher.norm.state_dict())
        objective = DraftObjective(network, teacher, recipe.streaming)
    else:
        objective = ReviewObjective(network.head)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer, done = _optimizer(weights, schedule), 0
    rates = [group["lr"] for group in optimizer.param_groups]
    if checkpoint.exists():
        saved = torch.load(checkpoint, "cpu")
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
    learner: nn.Module = objective
    if processes > 1:
        distributed.init_process_group("gloo")
        learner = nn.parallel.DistributedDataParallel(objective, broadcast_buffers=False)

    batches = islice(_batches(scenes, schedule.batch_s / processes), done * processes + rank, None, processes)
    progress = tqdm(range(done, schedule.steps), recipe.name, schedule.steps, initial=done, disable=rank > 0)
    average = None
    for step, batch in zip(progress, batches, strict=False):
        torch.manual_seed(step * processes + rank)
        share = min(1, (step + 1) / schedule.warmup, (1 - step / schedule.steps) / schedule.decay)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * share
        loss = learner(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        average = 0.98 * (average or loss.item()) + 0.02 * loss.item()
        progress.set_postfix(loss=f"{average:.3f}", refresh=False)
        if rank == 0 and ((step + 1) % schedule.checkpoint_every == 0 or step + 1 == schedule.steps):
            partial = checkpoint.with_suffix(".partial")
            torch.save({"step": step + 1, "weights": weights, "optimizer": optimizer.state_dict()}, partial)
            partial.replace(checkpoint)
    if processes > 1:
        del learner  # if it outlives the group, it stops gloo's threads while holding the lock that they wait for
        distributed.barrier()
        distributed.destroy_process_group()
    if rank == 0:
        errors = phone_error_rates(load_scenes(work, "held-out"), objective.eval().score)
        print("held-out phone errors:", json.dumps(errors, indent=2))


def _optimizer(weights: dict[str, nn.Parameter], schedule: Schedule) -> torch.optim.Optimizer:
    """The encoder moves slowly, since what Whisper knows is easily lost and cannot be learnt again from this data."""
    pretrained = {name for name in weights if name.startswith("encoder.")}
    decaying = {name for name, weight in weights.items() if weight.ndim == 2} - pretrained
    groups = [
        (pretrained, schedule.encoder_rate, 0.0),
        (decaying, schedule.head_rate, schedule.weight_decay),
        (weights.keys() - pretrained - decaying, schedule.head_rate, 0.0),
    ]
    return torch.optim.AdamW(
        [
            {"params": [weights[name] for name in sorted(names)], "lr": lr, "weight_decay": decay}
            for names, lr, decay in groups
        ],
        betas=(0.9, 0.98),
        fused=True,
    )


def _batches(scenes: list[Scene], seconds: float) -> Iterator[list[Scene]]:
    """Endless batches of scenes of like length, in the same order on every run and in every process."""
    lengths = np.array([len(scene.encoded) for scene in scenes])
    for epoch in count():
        random = np.random.default_rng(epoch)
        batches: list[list[Scene]] = [[]]
        for index in np.argsort(lengths * random.uniform(0.98, 1.02, len(scenes))):
            if batches[-1] and (len(batches[-1]) + 0.5) * lengths[index] * FRAME_S > seconds:
                batches.append([])
            batches[-1].append(scenes[index])
        yield from (batches[index] for index in random.permutation(len(batches)))
