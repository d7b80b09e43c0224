import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fdl_lake as fdl

MAIN_JOB = """
set -e
fdl init towns
echo "CREATE TABLE towns AS SELECT 'Zürich' AS name" | fdl run towns -m 'Add towns' --sql -
fdl sql towns --ref v1 --csv 'FROM towns'
fdl log nowhere || echo "status $?"
"""


def test_the_main_job_runs_from_the_shell_with_no_java():
    assert shutil.which("java") is None
    assert Path(fdl.__file__).is_relative_to(sys.prefix)

    done = subprocess.run(["sh", "-c", MAIN_JOB], capture_output=True, encoding="utf-8", check=True)

    assert "Pushed v1" in done.stdout
    assert done.stdout.endswith("name\nZürich\nstatus 1\n")


def test_the_command_does_not_wait_for_duckdb_to_load():
    loaded = "import sys, fdl_lake._command; print({'duckdb', 'pyarrow'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", loaded], text=True) == "set()\n"


@pytest.mark.parametrize(("page", "last"), [("README.md", "(2,)"), ("docs/python.md", "'removed': 1")])
def test_the_examples_of_the_manual_run(page, last):
    text = (Path(__file__).parents[2] / page).read_text()
    program = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))

    assert last in subprocess.check_output([sys.executable, "-c", program], text=True)
