# The extension through which the Python package launches, for using the package from a checkout.
# `make python` builds it. So does `make lib` where PYTHON has its headers; `PYTHON=` leaves it out.

.PHONY: python
PYTHON ?= python3
CALL_SOURCES := $(wildcard tuner/runtime/python/call/*.c)
CALL_HEADERS := $(wildcard tuner/runtime/python/call/*.h)
CALL_OBJECTS := $(call objects,$(CALL_SOURCES))
CALL_MODULE := $(BUILD)/python/_call.abi3.so
# A free-threaded Python has no stable ABI.
PYTHON_HEADER := $(wildcard $(if $(PYTHON),$(shell $(PYTHON) -c 'import sys, sysconfig as c; \
    sys.version_info < (3, 10) or c.get_config_var("Py_GIL_DISABLED") or \
    print(c.get_path("include") + "/Python.h")' 2>/dev/null)))
NO_PYTHON_HEADER = $(error '$(PYTHON)' is not a Python 3.10 or later with its headers; \
    install python3-dev, or set PYTHON)
CALL_CPPFLAGS = -Iinclude -DPy_LIMITED_API=0x030A0000 \
    -isystem $(dir $(or $(PYTHON_HEADER),$(NO_PYTHON_HEADER))) $(CPPFLAGS)

python: lib $(CALL_MODULE)
lib: $(if $(and $(PYTHON_HEADER),$(CALL_SOURCES)),$(CALL_MODULE))

$(CALL_OBJECTS): ALL_CPPFLAGS = $(CALL_CPPFLAGS)
$(CALL_OBJECTS): $(CALL_HEADERS) include/gridtune.h tuner/packaging/python.mk
$(CALL_MODULE): $(CALL_OBJECTS)
	$(call say,ld)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@

CALL_LINTED := $(patsubst %,$(BUILD)/lint/%.ok,$(CALL_SOURCES))
$(CALL_LINTED): ALL_CPPFLAGS = $(CALL_CPPFLAGS)
$(CALL_LINTED): $(CALL_HEADERS)
