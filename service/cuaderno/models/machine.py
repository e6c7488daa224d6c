"""What there is to run a model on."""

import math
import os
import shutil
from importlib.metadata import version
from pathlib import Path


def cores(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    """How many this process may keep busy: by its affinity, its container's quota and OMP_NUM_THREADS."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroups / name).read_text() for name in names).split())
        except (OSError, ValueError):  # No such cgroup, or no quota.
            continue
        limits.append(math.ceil(quota / period))
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        limits.append(int(asked))
    return min(limit for limit in limits if limit > 0)


def has_gpu() -> bool:
    """Asking torch takes seconds, so it is asked only where there is a driver and it is built for one."""
    if not (shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists() or Path("/dev/kfd").exists()):
        return False
    if version("torch").endswith("+cpu"):
        return False
    import torch

    return torch.cuda.is_available()
