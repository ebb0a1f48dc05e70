"""Prints the registers and instructions of each variant that the `array` examples propose.

Usage: registers.py GRIDTUNE [SCRIPT...]

The kernels rest on what ptxas makes of them, so registers.txt keeps this output, and its diff shows
what a change to the generator costs. It is for each script's largest size on sm_90. A line has the
registers, the bytes of stack and the instructions of each launch. EVERY=5 takes each fifth variant.
"""

import ctypes
import json
import math
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LISTING = """constraint = function(p, n, device)
    local s = {}
    for key, value in next, p do s[#s + 1] = key .. "=" .. value end
    table.sort(s)
    print(table.concat(s, ","))
    return false
  end,"""
USUAL = re.compile(r"=(1|none|merged|free|inputs|any|reload)$")


def run(*words):
    return subprocess.run([sys.argv[1], *map(str, words)], capture_output=True, text=True)


def shortlist(script):
    text = script.read_text()
    listed = re.search(r"sizes\s*=\s*\{(.*?)\}\s*,?\s*(\n  \w|\n?\}\s*$)", text, re.DOTALL)[1]
    shapes = re.findall(r"\{([^{}]*)\}", listed) or listed.split(",")
    sizes = [[eval(n.replace("^", "**")) for n in shape.split(",")] for shape in shapes]
    size = "x".join(map(str, max(sizes, key=math.prod)))
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as copy:
        copy.write(re.sub(r"(?m)^return \{", "return { " + LISTING, text))
        copy.flush()
        said = run("check", copy.name, "--sizes", size, "--arch", "sm_90").stderr
    return size, sorted(set(re.findall(r"script: (\S*schedule=\S*)", said)))


def compile_cubin(nvrtc, source):
    flags = ["-arch=sm_90", "-std=c++17", "--ptxas-options=-v", f"-I{ROOT}/include"]
    flags += re.findall(r"(?m)^// Compile with (-\S+)", source)
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"emitted.cu", 0, None, None)
    options = (ctypes.c_char_p * len(flags))(*(flag.encode() for flag in flags))
    failed = nvrtc.nvrtcCompileProgram(program, len(flags), options)
    parts = []
    for part in ("ProgramLog", "CUBIN"):
        getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
        parts.append(ctypes.create_string_buffer(size.value))
        getattr(nvrtc, f"nvrtcGet{part}")(program, parts[-1])
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    if failed:
        sys.exit(parts[0].value.decode())
    return parts[0].value.decode(), parts[1].raw


def instructions(cubin):
    """By kernel, without the no-ops that pad its section. Each takes 16 bytes."""
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    size, count, names = struct.unpack_from("<3H", cubin, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", cubin, table + i * size) for i in range(count)]
    found = {}
    for name, start, length in sections:
        title = cubin[sections[names][1] + name :].split(b"\0", 1)[0].decode()
        if title.startswith(".text."):
            opcodes = [cubin[at : at + 2] for at in range(start, start + length, 16)]
            found[title[6:]] = len(opcodes) - opcodes.count(b"\x18\x79")
    return found


def measure(nvrtc, script, config):
    emitted = run("emit", script, "--config", config)
    if emitted.returncode:
        sys.exit(emitted.stderr)
    log, cubin = compile_cubin(nvrtc, emitted.stdout)
    counts = instructions(cubin)
    kernels = re.findall(r"entry function '(\w+)'.*?(\d+) bytes stack.*?Used (\d+)", log, re.DOTALL)
    return " ".join(f"{used}/{stack}/{counts[name]}" for name, stack, used in sorted(kernels))


def main():
    os.environ["CUDA_CACHE_DISABLE"] = "1"  # or ptxas may not run, and so say nothing
    nvrtc = ctypes.CDLL(json.loads(run("doctor", "--json").stdout)["nvrtc_path"])
    examples = sorted((ROOT / "lua/examples").glob("*.lua"))
    arrays = [path for path in examples if 'template = "array"' in path.read_text()]
    for script in [Path(name) for name in sys.argv[2:]] or arrays:
        size, configs = shortlist(script)
        for config in configs[:: int(os.environ.get("EVERY", "1"))]:
            brief = ",".join(s for s in config.split(",") if not USUAL.search(s))
            print(script.stem, size, brief, measure(nvrtc, script, config), flush=True)


if __name__ == "__main__":
    main()
