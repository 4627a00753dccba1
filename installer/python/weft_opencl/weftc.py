"""The command `weftc`, which starts the program of that name in this package."""

import importlib.util
import os
import signal
import sys
from pathlib import Path

from weft_opencl import register


def diagnosis_option() -> str:
    """Gives the diagnosis what PyOpenCL would have. Its wheels bring a loader of their own."""
    register()
    pyopencl = importlib.util.find_spec("pyopencl")
    if pyopencl is not None and pyopencl.origin is not None:
        home = Path(pyopencl.origin).parent
        os.environ["PYOPENCL_HOME"] = str(home)
        for loader in [*home.glob(".libs/libOpenCL*"), *home.parent.glob("pyopencl.libs/libOpenCL*")]:
            return f"--diagnose={loader}"
    return "--diagnose"


def main() -> None:
    program = Path(__file__).parent / "bin" / "weftc"
    arguments = [diagnosis_option()] if sys.argv[1:] == ["--diagnose"] else sys.argv[1:]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    os.execv(program, [str(program), *arguments])
