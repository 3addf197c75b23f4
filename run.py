"""Sets SDx up in .venv, the first time, and runs it. It needs only Python 3.11 or later.

python run.py            opens the dashboard
python run.py test       runs the tests; further arguments go to pytest
python run.py score ...  runs any sdx command
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def step(command: list, advice: str) -> None:
    if subprocess.call(command, cwd=ROOT):
        sys.exit(advice)


def install(requirements: list) -> None:
    """Does nothing if these very pins were installed here before."""
    stamps = {
        VENV / f"{name}.sha256": hashlib.sha256((ROOT / name).read_bytes() + str(ROOT).encode()).hexdigest()
        for name in requirements
    }
    if PYTHON.exists() and all(
        stamp.exists() and stamp.read_text(encoding="ascii") == digest for stamp, digest in stamps.items()
    ):
        return
    print("Setting up SDx. This takes a few minutes, once.", file=sys.stderr, flush=True)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        step(
            [sys.executable, "-m", "venv", "--clear", VENV],
            f"Could not create {VENV}. On Debian or Ubuntu, install python3-venv first.",
        )
    files = [f"--requirement={name}" for name in requirements]
    step(
        [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *files, "--editable=."],
        "Could not install the libraries. Check the network connection and run this again.",
    )
    for stamp, digest in stamps.items():
        stamp.write_text(digest, encoding="ascii")


def mend_link() -> None:
    """pip writes this folder's path as UTF-8, which Python 3.11 on Windows reads in the local code page."""
    for link in VENV.glob("Lib/site-packages/*sdx.pth"):
        if not link.read_bytes().isascii():
            link.write_text(os.path.relpath(ROOT, link.parent), encoding="ascii")


def main(arguments: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"SDx needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    install(["requirements.txt", "requirements-test.txt"] if testing else ["requirements.txt"])
    mend_link()
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "sdx_core", *(arguments or ["serve"])])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
