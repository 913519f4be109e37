# make test [CORPUS=DIR] [ONLY=WORD], make bench [CORPUS=DIR] [ONLY=WORD]
# Programs are found by name. ONLY keeps those whose path holds the word.

only = $(if $(ONLY),$(foreach path,$1,$(if $(findstring $(ONLY),$(path)),$(path))),$1)
named = $(call only,$(sort $(shell find $1 -name '$2')))

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call named,tests/unit,test_*.c))
SCRIPT_TESTS := $(call named,tests/host,test_*.sh) $(call named,tests/host,test_*.py)
BENCHES := $(patsubst %.c,$(BUILD)/%,$(call named,tests/bench,bench_*.c))
SCRIPT_BENCHES := $(call named,tests/bench,bench_*.sh) $(call named,tests/bench,bench_*.py)
SUPPORT := $(BUILD)/libsupport.a
TEST_ENVIRONMENT = BUILD=$(abspath $(BUILD)) CORPUS=$(abspath $(CORPUS)) PYTHONDONTWRITEBYTECODE=1

$(SUPPORT): $(call objects,$(call sources,tests/support tests/reference))
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SUPPORT) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(SUPPORT) $(CORE) -lcmocka -lfftw3f -lFLAC -lsndfile $(TOOL_LIBS) $(CORE_LIBS)

.PHONY: test bench
test: $(if $(strip $(SCRIPT_TESTS) $(filter %/test_loading %/test_recordings %/test_real_time,$(UNIT_TESTS))),all) $(UNIT_TESTS)
	$(TEST_ENVIRONMENT) tests/run $(UNIT_TESTS) $(SCRIPT_TESTS)

bench: all $(BENCHES)
	for bench in $(BENCHES) $(SCRIPT_BENCHES); do \
	    printf '\n== %s\n' $${bench##*/}; $(TEST_ENVIRONMENT) $$bench || exit; done

# The session's tests again, in builds of their own. PoCL's compiler sets its own signal stack.
SANITIZED = $(MAKE) --no-print-directory test ASSERTS=1 ONLY=unit/gpu/ CORPUS=
.PHONY: test-sanitizers
test-sanitizers:
	+ASAN_OPTIONS=use_sigaltstack=0 \
	    LSAN_OPTIONS=suppressions=$(CURDIR)/tests/support/leaks.supp:print_suppressions=0 \
	    $(SANITIZED) BUILD=$(BUILD)/asan \
	    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
	+$(SANITIZED) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread'
