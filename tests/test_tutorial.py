import os
import re
import subprocess
import sysconfig
from pathlib import Path

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def test_the_tutorial_runs_and_prints_what_it_says(tmp_path):
    text = TUTORIAL.read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["bash", "-euc", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for line in "".join(re.findall(r"```text\n(.*?)```", text, re.DOTALL)).splitlines():
        assert line.removesuffix(" ...") in done.stdout
