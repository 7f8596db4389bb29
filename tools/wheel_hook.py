"""Puts the host library into the wheel, so that signing needs neither make nor a compiler."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_BUILD = "from hbsm4.native import library; print(library.load()._name)"


class HostLibrary(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Where it cannot be built, the wheel goes without, and hbsm4 builds it when it can."""
        self._cache = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        search = os.pathsep.join([str(Path(self.root, "mupq")), *sys.path])
        variables = os.environ | {"PYTHONPATH": search, "HBSM4_CACHE": self._cache.name}
        command = [sys.executable, "-B", "-c", _BUILD]
        built = subprocess.run(command, env=variables, capture_output=True, text=True)
        if built.returncode != 0:
            cause = built.stderr.strip().rpartition("\n")[2]
            self.app.display_warning(f"this wheel has no host library: {cause}")
            return
        library = Path(built.stdout.strip())
        build_data["force_include"][str(library)] = f"hbsm4/native/{library.name}"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._cache.cleanup()
