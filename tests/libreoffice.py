import shutil
import subprocess

import pytest

needs_libreoffice = pytest.mark.skipif(
    not shutil.which("soffice"), reason="there is no LibreOffice"
)


def resaved(path, output_filter, input_filter=None):
    """The file as LibreOffice saves it after opening it."""
    folder = path.parent / "resaved"
    command = [
        "soffice",
        f"-env:UserInstallation={(path.parent / 'profile').as_uri()}",
        "--headless",
    ]
    command += [f"--infilter={input_filter}"] * bool(input_filter)
    subprocess.run(
        [*command, "--convert-to", output_filter, "--outdir", folder, path],
        check=True,
        capture_output=True,
        timeout=120,
    )
    return next(folder.iterdir())
