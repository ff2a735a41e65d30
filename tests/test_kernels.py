import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from irisassets import warm_up

KERNELS = """
import constants
from constants import OFFSET, doubled
from irisassets.kernels import kernel

@kernel
def total(x):
    return doubled(x) + OFFSET + constants.TABLE[0]

print(total(1), sum(total.stats.cache_hits.values()))
"""
CONSTANTS = """
import numpy as np
from factor import FACTOR
from irisassets.kernels import kernel

from offset import OFFSET, TABLE

@kernel
def doubled(x):
    return FACTOR * x
"""


def run(folder, **environment):
    command = [sys.executable, "-B", "-c", "import kernels"]
    return subprocess.check_output(command, cwd=folder, text=True, env=os.environ | environment).split()


def write(folder, factor=2, offset=10, table=100):
    for name, text in {
        "factor": f"FACTOR = {factor}",
        "offset": f"import numpy as np\nOFFSET, TABLE = {offset}, np.array([{table}])",
        "constants": CONSTANTS,
        "kernels": KERNELS,
    }.items():
        if not (path := folder / f"{name}.py").exists() or path.read_text() != text:
            path.write_text(text)


def test_cached_code_is_used_until_a_constant_in_another_file_changes(tmp_path):
    write(tmp_path)
    assert (run(tmp_path), run(tmp_path)) == (["112", "0"], ["112", "1"])
    write(tmp_path, factor=3)
    assert run(tmp_path) == ["113", "0"]
    write(tmp_path, factor=3, offset=20)
    assert run(tmp_path) == ["123", "0"]
    write(tmp_path, factor=3, offset=20, table=200)
    assert run(tmp_path) == ["223", "0"]


def test_kernels_run_where_nothing_can_be_written(tmp_path):
    write(tmp_path)
    (blocked := tmp_path / "__pycache__").touch()  # a file where a folder would go stops even root
    assert run(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked), NUMBA_CACHE_DIR="") == ["112", "0"]


def test_processes_that_need_a_kernel_at_once_compile_it_once(tmp_path):
    write(tmp_path)
    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(run, [tmp_path] * 2)) == [["112", "0"], ["112", "1"]]


def test_the_warm_up_compiles_nearly_every_kernel():
    """In a process of its own, where no other test has used any."""
    count = """
import gc, numba, irisassets.tables
from irisassets import kernels, warm_up
warm_up.use_every_kernel()
found = [each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher]
ours = [each for each in found if each.py_func.__module__.startswith("irisassets")]
print(sum(bool(each.signatures) for each in ours) / len(ours), kernels.share_uncompiled())
"""
    used, lacking = map(float, subprocess.check_output([sys.executable, "-c", count]).split())
    # A kernel that only others call is loaded as a part of those.
    assert used > 0.6 and lacking < warm_up.WORTHWHILE
