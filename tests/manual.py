"""Running the manual's commands."""

import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[1]
# To start Python for each command would take most of the time, so the shell hands them over.
_HANDING_OVER = """lowlift() {{
  printf '%s\\0' "$#" "$@" >&{asking}
  read -r -u {answering} status
  cat {printed}
  return "$status"
}}
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def run_in_shell(script, command, scratch):
    """Run a script, whose `lowlift` is the fixture `command`, and return what it prints."""
    printed, output = scratch / "printed", scratch / "output"
    (requests, asking), (answering, statuses) = os.pipe(), os.pipe()
    start = _HANDING_OVER.format(
        asking=asking, answering=answering, printed=shlex.quote(str(printed))
    )
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    with (
        output.open("w") as sink,
        subprocess.Popen(
            ["bash", "-euc", start + script],
            stdout=sink,
            pass_fds=(asking, answering),
            env=os.environ | {"PATH": path},
        ) as shell,
        os.fdopen(requests, "rb") as asked,
        os.fdopen(statuses, "w") as answers,
    ):
        os.close(asking)
        os.close(answering)
        while count := _word(asked):
            done = command(*(_word(asked) for _ in range(int(count))))
            printed.write_text(done.out + "".join(done.notices) * (done.status == 2), "utf-8")
            print(done.status, file=answers, flush=True)
    assert shell.returncode == 0, output.read_text("utf-8")[-500:]
    return output.read_text("utf-8")


def _word(stream):
    return b"".join(iter(lambda: stream.read(1).strip(b"\0"), b"")).decode()
