std = "lua54"
max_line_length = 120

local scripts = {
  read_globals = {
    "input", "output", "inout", "scalar", "constant", "struct", "scratch", "tensor_map", "total", "file", "pow2",
    "range", "options",
  },
}
files["lua/examples"] = scripts
files["tests"] = scripts
