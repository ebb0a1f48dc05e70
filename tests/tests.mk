# Tests, benchmarks and lint. ONLY=PATTERN narrows the tests or the benchmarks.

.PHONY: test test-gpu test-kills test-slurm test-sanitized coverage fuzz test-tools extended bench bench-tools lint format
T := $(BUILD)/tests
UNIT_TESTS := $(patsubst tests/%.c,$(T)/%,$(wildcard tests/unit/*.c))
STANDINS := $(addprefix $(T)/standin/,libcuda.so.1 libnvrtc-standin.so libnvidia-ml.so.1)
# Programs that use libgridtune as an application does, and reach the driver through cuda.h.
CLIENTS := $(patsubst tests/%.c,$(T)/%,$(wildcard tests/cli/*/*.c))
CUDA_CPPFLAGS := -isystem $(CUDA)/include
LIB_LDFLAGS = -L$(BUILD) -lgridtune -Wl,-rpath,'$$ORIGIN/../../..',--allow-shlib-undefined $(SYSTEM_LIBS)

$(BUILD)/obj/tests/%.o: ALL_CPPFLAGS += $(CUDA_CPPFLAGS)

$(T)/unit/%: $(BUILD)/obj/tests/unit/%.o $(CORE_OBJECTS)
	$(call say,ld)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CMOCKA_LIBS) $(PROGRAM_LIBS) -o $@

$(T)/unit/database: PROGRAM_LIBS += -Wl,--wrap=sqlite3_libversion_number

$(T)/sql: $(BUILD)/obj/tests/support/sql.o
	$(call say,ld)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(T)/standin/libcuda.so.1: tests/support/standin_driver.c
$(T)/standin/libnvrtc-standin.so: tests/support/standin_nvrtc.c
$(T)/standin/libnvidia-ml.so.1: tests/support/standin_nvml.c
$(STANDINS):
	$(call say,cc)
	@$(CC) -std=c11 -D_GNU_SOURCE -O1 -g $(WARNINGS) $(CUDA_CPPFLAGS) -shared -fPIC -Wl,-soname,$(@F) $< -ldl -o $@

# Linked to the stand-in by name only: whichever libcuda.so.1 the loader finds is the one that runs.
$(T)/cli/%: $(BUILD)/obj/tests/cli/%.o $(BUILD)/libgridtune.so $(T)/standin/libcuda.so.1
	$(call say,ld)
	@$(CC) $(CFLAGS) $(LDFLAGS) $< $(T)/standin/libcuda.so.1 $(LIB_LDFLAGS) -o $@

# For tests/cli/generate/conformance.sh: the program, from the objects as they are, but with another TABLE of
# generators and the C and CUDA files of an EXTENSION.
extended:
	sh tuner/packaging/embed.sh embedded_templates $(TEMPLATES) $(filter %.cu,$(EXTENSION)) >$(EXTENDED).c
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) $(EXTENDED).c $(TABLE) $(filter %.c,$(EXTENSION)) \
	    $(CLI_OBJECTS) \
	    $(filter-out %/generate/table.o %/embed/templates.o,$(CORE_OBJECTS)) $(PROGRAM_LIBS) -o $(EXTENDED)

test-tools: all $(T)/sql $(STANDINS) $(CLIENTS)

test: test-tools $(UNIT_TESTS)
	@CUDA='$(CUDA)' DEPS='$(abspath $(DEPS))' bash tests/support/run.sh $(BUILD) cpu '$(ONLY)'

test-gpu: test-tools
	@CUDA='$(CUDA)' DEPS='$(abspath $(DEPS))' bash tests/support/run.sh $(BUILD) gpu '$(ONLY)'

KILLS ?= 200
test-kills:
	@KILLS=$(KILLS) $(MAKE) test ONLY=kills_at_random

SANITIZERS := -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all
FUZZ_SECONDS ?= 60

test-sanitized:
	@SANITIZED='$(SANITIZERS)' $(MAKE) test BUILD=$(BUILD)/sanitized DEPS=$(DEPS) CFLAGS='-O1 -g $(SANITIZERS)'

# clang keeps its counters in the file itself, so that those of a worker that is killed count too.
COVERED = $(abspath $(BUILD))/covered
coverage:
	@rm -f $(COVERED)/*.profraw
	@LLVM_PROFILE_FILE='$(COVERED)/%m%c.profraw' $(MAKE) test BUILD=$(COVERED) DEPS=$(DEPS) CC=clang \
	    CFLAGS='-O1 -fprofile-instr-generate -fcoverage-mapping -mllvm -runtime-counter-relocation -Qunused-arguments'
	@llvm-profdata merge $(COVERED)/*.profraw -o $(COVERED)/all.profdata
	@llvm-cov report -instr-profile $(COVERED)/all.profdata $(COVERED)/gridtune -object $(COVERED)/libgridtune.so \
	    --show-region-summary=0 --show-branch-summary=0

$(T)/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(CORE_OBJECTS)
	$(call say,ld)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(PROGRAM_LIBS) -o $@

fuzz:
	@$(MAKE) $(patsubst tests/%.c,$(BUILD)/fuzzed/tests/%,$(wildcard tests/fuzz/*.c)) BUILD=$(BUILD)/fuzzed \
	    DEPS=$(DEPS) CC=clang CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link'
	@bash tests/fuzz/run.sh $(BUILD)/fuzzed $(FUZZ_SECONDS) '$(ONLY)'

NVCC := $(CUDA)/bin/nvcc -std=c++17 -O2 -arch=$(or $(BENCH_ARCH),sm_90) -Iinclude
BENCH_TOOLS := $(addprefix $(T)/bench/,query search picks launch cub_peer.so)

$(T)/bench/%: $(BUILD)/obj/tests/bench/%.o $(CORE_OBJECTS) $(BUILD)/libgridtune.a
	$(call say,ld)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PROGRAM_LIBS) -o $@

$(T)/bench/picks $(T)/bench/launch: $(T)/bench/%: tests/bench/%.cu tests/bench/stopwatch.cuh \
                                    include/gridtune.h | $(BUILD)/libgridtune.so
	$(call say,cu)
	@$(NVCC) $< -L$(BUILD) -L$(CUDA)/lib64/stubs -lgridtune $(if $(filter launch,$*),-lcuda) \
	    -Xlinker -rpath,'$$ORIGIN/../..',--allow-shlib-undefined -o $@

$(T)/bench/cub_peer.so: tests/bench/cub_peer.cu
	$(call say,cu)
	@$(NVCC) -shared -Xcompiler -fPIC $< -o $@

bench-tools: all $(BENCH_TOOLS)

# The benchmarks of calls from Python and of training need none of the tools, which take a while to build.
bench: $(if $(filter calls training cliffs drawn,$(ONLY)),all,bench-tools)
	@bash tests/bench/run.sh $(BUILD) '$(ONLY)'

test-slurm: test-tools
	@bash tests/slurm/run.sh $(BUILD)

# Templates with $placeholders$ are not C++, and clang-tidy cannot parse this CUDA.
RUFF ?= ruff
MYPY ?= mypy
CODE = $(filter-out docs/examples/template/%.cu, \
         $(shell find db docs include lua tests tuner -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')) \
       $(shell grep -L '\$$' templates/*/*.cu templates/*/*.cuh templates/*/*.h)
TIDIED = $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c,$(CODE)))

$(BUILD)/lint/%.ok: % .clang-tidy $(wildcard include/*.h include/*/*.h tuner/*/*.h tuner/*/*/*.h db/*.h lua/*.h)
	@mkdir -p $(@D)
	@$(CC) $(ALL_CPPFLAGS) $(CUDA_CPPFLAGS) $(ALL_CFLAGS) -Werror -c $< -o /dev/null
	@clang-tidy --quiet $< -- $(ALL_CPPFLAGS) $(CUDA_CPPFLAGS) -std=c11 >$@.log 2>&1 || { cat $@.log; false; }
	@mv $@.log $@

lint: $(TIDIED) $(call objects,$(SOURCES)) $(CALL_OBJECTS)
	@clang-format --dry-run --Werror $(CODE)
	luacheck --quiet lua tests
	$(RUFF) check .
	$(RUFF) format --check .
	$(MYPY)
	bash .ci/layers.sh $(BUILD)
	bash .ci/templates.sh
	@bash tests/support/lint.sh $$(find tests/cli tests/gpu -name '*.sh') tests/slurm/run.sh

format:
	@clang-format -i $(CODE)
	$(RUFF) format .
