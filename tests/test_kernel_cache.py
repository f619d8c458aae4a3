"""An edit to code that a kernel inlines must not leave its old machine code in use."""

import shutil
import subprocess
import sys
from pathlib import Path

import linkwright

CACHE_NAME = "from linkwright.stages.nus import bags; print(bags._find_places.py_func.__qualname__)"


def test_a_kernel_is_cached_under_a_new_name_only_when_what_it_calls_changes(tmp_path):
    package = tmp_path / "linkwright"
    shutil.copytree(Path(linkwright.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__", "data"))

    def name_after_editing(module):
        with (package / module).open("a") as file:
            file.write("# edited\n")
        return subprocess.check_output([sys.executable, "-c", CACHE_NAME], cwd=tmp_path)

    names = [name_after_editing(module) for module in ("errors.py", "kb/slots.py", "kernels.py")]
    assert len(set(names)) == 3
    assert name_after_editing("errors.py") == names[-1]
