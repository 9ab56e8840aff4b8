"""Where training runs: on a GPU if there is one."""

import os

import torch

torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and scenes have several


def choose_device() -> torch.device:
    return torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if torch.cuda.is_available() else "cpu")


def precision(device: torch.device) -> torch.autocast:
    """16 bits, where the processor multiplies those itself."""
    native = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def spare_cores() -> int:
    """For worker processes. With no GPU, the model needs them all."""
    return (os.cpu_count() or 1) - 1 if torch.cuda.is_available() else 0
