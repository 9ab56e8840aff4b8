"""The training loop of every model. It resumes where it stopped, and runs alone or under torchrun."""

import json
import os
from datetime import timedelta
from functools import partial
from pathlib import Path

import torch
from torch import distributed, nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from sylcap.acoustics import MODEL_FILE, Voice
from sylcap.errors import SylcapError
from sylcap_tools.training.augment import Stage
from sylcap_tools.training.devices import choose_device, spare_cores
from sylcap_tools.training.evaluate import compare_export, in_float, phone_error_rates
from sylcap_tools.training.export import restore
from sylcap_tools.training.networks import Network, ReviewNetwork, VoiceNetwork, build_network
from sylcap_tools.training.objectives import DraftObjective, ReviewObjective
from sylcap_tools.training.recipes import Recipe, Schedule, load_recipe
from sylcap_tools.training.scenes import Script
from sylcap_tools.training.voices import Pairs, VoiceObjective, equal_error_rates

_REPORTED = 100  # steps for each mean loss. Asking for it makes a GPU wait.


def _checkpoint(recipe: Recipe, work: Path) -> Path:
    return work / f"{recipe.name}.pt"


def load_trained(recipe_path: Path, work: Path) -> Network:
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


def set_stage(recipe: Recipe, work: Path, batch_s: float = 0) -> tuple[Script | Pairs, Stage]:
    """The draft and the voice model learn from the review's tapes."""
    other = recipe.streaming.teacher if recipe.streaming else recipe.voices.tapes if recipe.voices else None
    if not (plan := (load_recipe(other) if other else recipe).scenes):
        raise SylcapError(f"{other} must be a review's recipe")
    script = Pairs(plan, recipe.voices, work, batch_s) if recipe.voices else Script(plan, work, batch_s)
    return script, Stage(script, work, choose_device())


def check_export(network: Network, folder: Path, recipe_path: Path, work: Path) -> dict[str, dict[str, float]]:
    """Held-out error rates of `network` in float, and of its export in `folder`."""
    script, stage = set_stage(load_recipe(recipe_path), work)
    if isinstance(network, VoiceNetwork):
        assert isinstance(script, Pairs)
        return {
            "float": equal_error_rates(network, script, stage),
            "int8": equal_error_rates(Voice(folder), script, stage),
        }
    assert isinstance(script, Script)
    return compare_export(network, folder, script, stage)


def train(recipe_path: Path, work: Path, from_shipped: bool = False) -> None:
    recipe, device = load_recipe(recipe_path), choose_device()
    schedule, checkpoint = recipe.schedule, _checkpoint(recipe, work)
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    if processes > 1:
        distributed.init_process_group(timeout=timedelta(hours=12))
    if rank:  # the first process decodes and aligns the tapes, if that is still to do
        distributed.barrier()
    script, stage = set_stage(recipe, work, schedule.batch_s / processes)
    if processes > 1 and not rank:
        distributed.barrier()
    torch.manual_seed(0)
    is_new = not from_shipped and not checkpoint.exists()
    network = build_network(recipe) if is_new else load_trained(recipe_path, work)
    learner: nn.Module = _objective(network, recipe, work, stage, is_new).to(device)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer, done = _optimizer(weights, schedule), 0
    rates = [group["lr"] for group in optimizer.param_groups]
    if checkpoint.exists():
        saved = torch.load(checkpoint, "cpu")
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
    if processes > 1:
        learner = nn.parallel.DistributedDataParallel(learner, broadcast_buffers=False)

    numbers = range(done * processes + rank, schedule.steps * processes, processes)
    batches = DataLoader(script, None, sampler=numbers, num_workers=min(4, spare_cores()))
    progress = tqdm(batches, recipe.name, schedule.steps, initial=done, disable=rank > 0, mininterval=2)
    total = torch.zeros((), device=device)
    for step, batch in enumerate(progress, done + 1):
        torch.manual_seed(batch.seed)
        share = min(1, step / schedule.warmup, (1 - (step - 1) / schedule.steps) / schedule.decay)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * share
        loss = learner(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        total += loss.detach()
        if step % _REPORTED == 0:
            progress.set_postfix(loss=f"{total / _REPORTED:.3f}", refresh=False)
            total.zero_()
        if rank == 0 and (step % schedule.checkpoint_every == 0 or step == schedule.steps):
            unfinished = checkpoint.with_suffix(".partial")
            torch.save({"step": step, "weights": weights, "optimizer": optimizer.state_dict()}, unfinished)
            unfinished.replace(checkpoint)
    if processes > 1:
        del learner  # if it outlives the group, it stops gloo's threads while holding the lock that they wait for
        distributed.barrier()
        distributed.destroy_process_group()
    if rank == 0 and isinstance(script, Pairs) and isinstance(network, VoiceNetwork):
        print("held-out equal error rates:", json.dumps(equal_error_rates(network, script, stage), indent=2))
    elif rank == 0 and isinstance(script, Script) and not isinstance(network, VoiceNetwork):
        errors = phone_error_rates(script, stage, partial(in_float, network, stage))
        print("held-out phone errors:", json.dumps(errors, indent=2))


def _objective(network: Network, recipe: Recipe, work: Path, stage: Stage, is_new: bool) -> nn.Module:
    if isinstance(network, VoiceNetwork):
        return VoiceObjective(network, stage)
    if isinstance(network, ReviewNetwork):
        return ReviewObjective(network, recipe, stage)
    assert recipe.streaming
    teacher = load_trained(recipe.streaming.teacher, work)
    assert isinstance(teacher, ReviewNetwork)
    if is_new:  # it is pulled toward the hidden state that these layers read
        network.head.exit.load_state_dict(teacher.head.exit.state_dict())
        network.head.norm.load_state_dict(teacher.head.norm.state_dict())
    return DraftObjective(network, teacher, recipe.streaming, stage)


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
