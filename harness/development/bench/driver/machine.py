"""What the figures were taken on."""

import os
import platform
import re
from pathlib import Path

from .programs import cached, call


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cpus = f"{len(os.sched_getaffinity(0))} CPUs of {model[1] if model else platform.machine()}"
    return f"{cpus}, {gibibytes:.0f} GiB, {platform.system()} {platform.release().partition('-')[0]}"


def toolchain(build: Path) -> str:
    compiler = call(cached(build, "CMAKE_CXX_COMPILER"), "--version").splitlines()[0]
    flags = [
        cached(build, f"CMAKE_CXX_FLAGS{suffix}") for suffix in ("", f"_{cached(build, 'CMAKE_BUILD_TYPE').upper()}")
    ]
    return f"{compiler}, `{' '.join(flags).strip() or '-O0'}`"
