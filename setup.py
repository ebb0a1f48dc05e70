"""Builds libgridtune with make, and ships it inside the package."""

import re
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        package = Path(self.build_lib, "gridtune")
        package.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as build:
            subprocess.run(["make", "lib", f"BUILD={build}"], cwd=ROOT, check=True)
            (package / "libgridtune.so").write_bytes(Path(build, "libgridtune.so").read_bytes())


class PlatformDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        """The wheel holds machine code, so it must not be tagged for any platform."""
        return True


setup(
    version=re.findall(r"^VERSION := (.+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[0],
    cmdclass={"build_py": BuildWithLibrary},
    distclass=PlatformDistribution,
)
