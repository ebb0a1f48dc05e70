"""Builds the program and libgridtune with make, and ships them inside the package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
PYTHON = Path("tuner/runtime/python")
BUILD = Path("build/pip")
BINARIES = ("gridtune", "libgridtune.so")
GLIBC = re.compile(r"lib(c|m|dl|pthread|rt)\.so|ld-")


def make() -> None:
    """An RPATH, unlike a RUNPATH, also serves the libraries that a bundled library needs."""
    flags = rf"{os.environ.get('LDFLAGS', '')} -Wl,--disable-new-dtags,-rpath,\$$ORIGIN -s"
    settings = [f"BUILD={BUILD}", "DEPS_SCOPE=program", f"LDFLAGS={flags}"]
    subprocess.run(["make", *settings, *(BUILD / name for name in BINARIES)], cwd=ROOT, check=True)


def needed_libraries() -> dict[str, Path]:
    """The shared libraries besides glibc's that the binaries need, which make may have fetched."""
    fetched = (ROOT / os.environ.get("DEPS", BUILD / "deps")).glob("root/usr/lib/*")
    folders = [*map(str, fetched), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    listing = subprocess.check_output(
        ["ldd", *(ROOT / BUILD / name for name in BINARIES)],
        env=os.environ | {"LD_LIBRARY_PATH": ":".join(folders), "LC_ALL": "C"},
        text=True,
    )
    found = re.findall(r"^\s(lib\S+) => (.+?)(?: \(0x\w+\))?$", listing, re.MULTILINE)
    if missing := [name for name, path in found if path == "not found"]:
        raise RuntimeError(f"cannot find {missing[0]}; add its folder to LD_LIBRARY_PATH")
    return {name: Path(path) for name, path in found if not GLIBC.match(name)}


def bundle(package: Path) -> None:
    """Copies the binaries, and the libraries that they need under names of their own.

    Under its usual name our SQLite would also be given to Python's sqlite3, which may need a later
    one. The new names are as long as the old, so nothing moves in the files.
    """
    libraries = needed_libraries()
    renamed = {name: "gt_" + name.removeprefix("lib") for name in libraries}
    files = {name: ROOT / BUILD / name for name in BINARIES}
    files |= {renamed[name]: path for name, path in libraries.items()}
    for name, path in files.items():
        code = path.read_bytes()
        for old, new in renamed.items():
            code = code.replace(f"\0{old}\0".encode(), f"\0{new}\0".encode())
        (package / name).unlink(missing_ok=True)  # a running process may have it mapped
        (package / name).write_bytes(code)
        (package / name).chmod(0o755)


class BuildWithBinaries(build_py):  # type: ignore[misc]
    def run(self) -> None:
        """An editable install imports from the checkout, so its binaries go there."""
        super().run()
        package = Path(ROOT / PYTHON if self.editable_mode else self.build_lib, "gridtune")
        package.mkdir(parents=True, exist_ok=True)
        make()
        bundle(package)
        if not self.editable_mode:
            shutil.copytree(ROOT / "lua/examples", package / "examples", dirs_exist_ok=True)
            (package / "lua").mkdir(exist_ok=True)
            shutil.copy(ROOT / "tuner/packaging/gridtune.lua", package / "lua")


class PlatformDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        """The wheel holds machine code, so it must not be tagged for any platform."""
        return True


def files_of_call(pattern: str) -> list[str]:
    return sorted(str(path.relative_to(ROOT)) for path in (ROOT / PYTHON / "call").glob(pattern))


call = Extension(
    "gridtune._call",
    files_of_call("*.c"),
    depends=[*files_of_call("*.h"), "include/gridtune.h"],
    include_dirs=["include"],
    define_macros=[("Py_LIMITED_API", "0x030A0000")],
    extra_compile_args=["-std=c11", "-fvisibility=hidden"],
    py_limited_api=True,
)

setup(
    version=re.findall(r"^VERSION := (.+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[0],
    cmdclass={"build_py": BuildWithBinaries},
    distclass=PlatformDistribution,
    ext_modules=[call] if call.sources else [],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
