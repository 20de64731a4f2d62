"""What this process may use of the machine."""

import shutil
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """Within affinity and container limits."""
    from loky import cpu_count

    return int(cpu_count())


def free_memory() -> int:
    """In bytes, within a container's limit."""
    import psutil

    free: int = psutil.virtual_memory().available
    for limit in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            free = min(free, int(Path(limit).read_text()))
    return free


def has_bfloat16() -> bool:
    """Whether the processor multiplies bfloat16 natively. Without that, float32 is faster."""
    with suppress(OSError):
        flags = Path("/proc/cpuinfo").read_text()
        return "avx512_bf16" in flags or "amx_bf16" in flags
    return False


def has_gpu_driver() -> bool:
    """A quick hint. Only TensorFlow can tell whether it can use the GPU, and it takes seconds to start."""
    return any(map(shutil.which, ("nvidia-smi", "rocm-smi", "/usr/lib/wsl/lib/nvidia-smi")))
