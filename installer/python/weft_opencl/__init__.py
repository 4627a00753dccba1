"""Makes the Weft in this package visible to OpenCL loaders, beside the other vendors.

Python imports this at every start, through weft_opencl.pth, so it imports little and does nothing until it is needed.
"""

import os
import sys


def register() -> None:
    """Lets this process and its children see Weft. It must come before their first OpenCL call.

    Importing PyOpenCL calls this. It changes nothing if the user has chosen the vendors, in OCL_ICD_VENDORS.
    """
    chosen = os.environ.get("OCL_ICD_VENDORS", "")
    if not chosen or "/weft/vendors-" in chosen or "/weft-vendors." in chosen:
        os.environ["OCL_ICD_VENDORS"] = vendors_folder()


def vendors_folder() -> str:
    """Returns a folder for OCL_ICD_VENDORS that names this Weft, and every other vendor that a loader sees now."""
    import subprocess
    from pathlib import Path

    libraries = Path(__file__).resolve().parent / "lib" / "weft"
    variables = {**os.environ, "PATH": os.pathsep.join([*os.get_exec_path(), os.defpath])}
    # Its loader reads its own folder, even when the environment is not active.
    if Path(sys.base_prefix, "conda-meta").is_dir():
        variables["CONDA_PREFIX"] = sys.base_prefix
    command = ["/bin/sh", str(libraries / "gather-vendors"), str(libraries / "libweft.so")]
    return os.fsdecode(subprocess.check_output(command, env=variables, stdin=subprocess.DEVNULL))[:-1]


class _ImportWatcher:
    """A finder of modules that finds none."""

    @staticmethod
    def find_spec(name: str, _path: object = None, _target: object = None) -> None:
        if name != "pyopencl":
            return
        try:
            register()
        except Exception as error:  # PyOpenCL may still have other platforms.
            import warnings

            warnings.warn(f"Weft cannot be registered: {error}", stacklevel=2)


_WATCHER = _ImportWatcher()


def register_before_pyopencl() -> None:
    if _WATCHER not in sys.meta_path:
        sys.meta_path.insert(0, _WATCHER)
