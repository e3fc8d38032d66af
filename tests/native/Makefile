# Fuzzing, sanitizers and other compilers. docs/development.md describes the targets.

ROOT := $(abspath ../..)
BUILD := $(ROOT)/build/native
PYTHON ?= python
CLANG ?= clang
GCC ?= gcc
SECONDS ?= 1200
TESTS ?= tests

CORE := $(patsubst $(ROOT)/%.c,%.o,$(shell find $(ROOT)/csrc/core -name '*.c'))
BINDING := $(patsubst $(ROOT)/%.c,%.o,$(wildcard $(ROOT)/csrc/host/*.c $(ROOT)/csrc/python/*.c))
FUZZERS := guest video state link trace
BIOS := $(ROOT)/gbaemu/_data/bios.bin
COMMON := -std=c11 -g1 -MMD -MP -I$(ROOT)/csrc -I$(ROOT)/csrc/include
PYTHON_INCLUDE = $(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_path('include'))")
QUICKLY := -O1 -DGBA_NO_FORCED_INLINING
SANITIZE := $(QUICKLY) -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Each way to compile has a folder in $(BUILD). Tracing comparisons would triple the fuzzers' time.
WAYS := fuzz check coverage asan tsan gcc clang switch aarch64
COMPILE_fuzz := $(CLANG) $(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth
# Tail calls take minutes to compile with sanitizers, so the short round dispatches by the switch.
COMPILE_check := $(COMPILE_fuzz) -DGBA_SWITCH_DISPATCH
COMPILE_coverage := $(CLANG) $(QUICKLY) -fprofile-instr-generate -fcoverage-mapping
COMPILE_asan := $(GCC) $(SANITIZE) -fPIC -fvisibility=hidden
COMPILE_tsan := $(GCC) $(QUICKLY) -fsanitize=thread -fPIC -fvisibility=hidden
COMPILE_gcc := $(GCC) -O2 -Wall -Wextra -Werror
COMPILE_clang := $(CLANG) -O2 -Wall -Wextra -Werror
COMPILE_switch := $(GCC) $(QUICKLY) -Wall -Wextra -Werror -DGBA_SWITCH_DISPATCH
COMPILE_aarch64 := aarch64-linux-gnu-gcc -O2 -Wall -Wextra -Werror -static
RUN_aarch64 := qemu-aarch64
COMPARED ?= clang switch

.PHONY: check fuzz coverage asan tsan warnings digests clean
.SECONDARY:
.DELETE_ON_ERROR:

check: $(FUZZERS:%=check-%)
fuzz: $(FUZZERS:%=fuzz-%)

define WAY
$(BUILD)/$1/%.o: $(ROOT)/%.c
	@mkdir -p $$(@D)
	@$(COMPILE_$1) $(COMMON) $$(EXTRA) -c $$< -o $$@
$(BUILD)/$1/csrc/python/%.o: EXTRA = -DPy_LIMITED_API=0x030B0000 -I$$(PYTHON_INCLUDE)
$(BUILD)/$1/tests/native/fuzz.o: EXTRA = -DBIOS_PATH='"$(BIOS)"'

$(BUILD)/$1/fuzz_%: $(addprefix $(BUILD)/$1/,tests/native/fuzz_%.o tests/native/fuzz.o $(CORE))
	@$(COMPILE_$1) -fsanitize=fuzzer $$^ -o $$@
$(BUILD)/$1/digests: $(addprefix $(BUILD)/$1/,tests/native/digests.o $(CORE))
	@$(COMPILE_$1) $$^ -o $$@
$(BUILD)/$1/_core.abi3.so: $(addprefix $(BUILD)/$1/,$(CORE) $(BINDING))
	@$(COMPILE_$1) -shared -pthread $$^ -o $$@
endef
$(foreach way,$(WAYS),$(eval $(call WAY,$(way))))
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

$(BUILD)/seeds/done: seeds.py $(wildcard ../core/cpu/programs/*.py)
	rm -rf $(@D)
	cd $(ROOT) && $(PYTHON) -m tests.native.seeds $(@D)
	touch $@

# ---- Fuzzing. A fault leaves its input in $(BUILD)/faults; once it is mended, that goes in kept/.

FUZZ = $< -timeout=30 -max_len=20000 -print_final_stats=1 -artifact_prefix=$(BUILD)/faults/$*-
INPUTS = $(BUILD)/seeds/$* $(wildcard kept/$*)

check-%: $(BUILD)/check/fuzz_% $(BUILD)/seeds/done
	@rm -rf $(BUILD)/round/$* && mkdir -p $(BUILD)/round/$* $(BUILD)/faults
	$(FUZZ) -verbosity=0 -print_funcs=0 -seed=1 -runs=400 $(BUILD)/round/$* $(INPUTS)

fuzz-%: $(BUILD)/fuzz/fuzz_% $(BUILD)/seeds/done
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/faults
	$(FUZZ) -max_total_time=$(SECONDS) $(BUILD)/corpus/$* $(INPUTS)

$(BUILD)/coverage/%.profraw: $(BUILD)/coverage/fuzz_% FORCE
	LLVM_PROFILE_FILE=$@ $< -verbosity=0 -runs=0 $(wildcard $(BUILD)/corpus/$*) $(INPUTS)
FORCE:

coverage: $(BUILD)/seeds/done $(FUZZERS:%=$(BUILD)/coverage/%.profraw)
	llvm-profdata merge $(filter %.profraw,$^) -o $(BUILD)/coverage/all.profdata
	llvm-cov report $(BUILD)/coverage/fuzz_guest -instr-profile=$(BUILD)/coverage/all.profdata $(ROOT)/csrc

# ---- The Python tests, on a copy of the package with a sanitized extension.

# Python does not free all that it has, and tests ask for impossible amounts of memory on purpose.
# C++'s library comes first too, because ASan intercepts the exceptions of NumPy and Matplotlib.
# Capstone loads its library with RTLD_DEEPBIND, which sanitizers refuse.
asan: RUNTIME = $(shell $(GCC) -print-file-name=libasan.so) $(shell $(GCC) -print-file-name=libstdc++.so)
asan: export ASAN_OPTIONS := detect_leaks=0:allocator_may_return_null=1
asan: export UBSAN_OPTIONS := print_stacktrace=1
tsan: RUNTIME = $(shell $(GCC) -print-file-name=libtsan.so)
tsan: export TSAN_OPTIONS := halt_on_error=1:die_after_fork=0
tsan: TESTS = tests/library/batch tests/library/link tests/library/api/test_misuse.py

asan tsan: %: $(BUILD)/%/_core.abi3.so
	rm -rf $(BUILD)/$@/gbaemu $(BUILD)/$@/examples
	cp -R $(ROOT)/gbaemu $(ROOT)/examples $(BUILD)/$@/
	cp $< $(BUILD)/$@/gbaemu/
	echo "import os; os.RTLD_DEEPBIND = 0" > $(BUILD)/$@/sitecustomize.py
	cd $(ROOT) && PYTHONPATH=$(BUILD)/$@:$(ROOT) PYTHONSAFEPATH=1 PYTHONMALLOC=malloc OPENBLAS_NUM_THREADS=1 \
	    LD_PRELOAD="$(RUNTIME)" $(shell $(PYTHON) -c "import sys; print(sys.executable)") \
	    -c "import gbaemu._core, pytest; print(gbaemu._core); raise SystemExit(pytest.main())" \
	    -q --capture=sys $(TESTS)

# ---- No warning, and the same results, from each compiler and dispatch.

warnings: $(foreach way,gcc clang,$(addprefix $(BUILD)/$(way)/,$(CORE) $(BINDING)))

$(BUILD)/%/digests.txt: $(BUILD)/%/digests $(BUILD)/seeds/done FORCE
	$(RUN_$*) $< $(BIOS) 400 $(ROOT)/gbaemu/_data/demo.gba $(ROMS) > $@
	$(RUN_$*) $< $(BIOS) 6 $(BUILD)/seeds/roms/*.gba >> $@

digests: $(BUILD)/gcc/digests.txt $(COMPARED:%=$(BUILD)/%/digests.txt)
	for other in $(COMPARED); do diff $< $(BUILD)/$$other/digests.txt || exit; done

clean:
	rm -rf $(BUILD)
