# make test [CORPUS=DIR] [ONLY=WORD], make bench [CORPUS=DIR] [ONLY=WORD]
# Programs are found by name. ONLY keeps those whose path holds one of its words.

only = $(if $(ONLY),$(foreach path,$1,$(if $(strip $(foreach word,$(ONLY),$(findstring $(word),$(path)))),$(path))),$1)
named = $(call only,$(sort $(shell find $1 -name '$2')))

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call named,tests/unit,test_*.c))
SCRIPT_TESTS := $(call named,tests/host,test_*.sh) $(call named,tests/host,test_*.py)
BENCHES := $(patsubst %.c,$(BUILD)/%,$(call named,tests/bench,bench_*.c))
SCRIPT_BENCHES := $(call named,tests/bench,bench_*.sh) $(call named,tests/bench,bench_*.py)
JOBS ?= $(shell nproc)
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
	$(TEST_ENVIRONMENT) JOBS=$(JOBS) tests/run $(UNIT_TESTS) $(SCRIPT_TESTS)

bench: all $(BENCHES)
	for bench in $(BENCHES) $(SCRIPT_BENCHES); do \
	    printf '\n== %s\n' $${bench##*/}; $(TEST_ENVIRONMENT) $$bench || exit; done

# Tests again, in builds of their own with assertions: the engines, the codec, the session and the
# command for memory errors and undefined behaviour, and what has threads for races.
# PoCL's compiler sets its own signal stack. GCC's sanitizer takes a library's thread-local block for
# one of an old glibc if it happens to lie 16 bytes into a page, and then crashes at exit.
ADDRESS_TESTS := unit/resynth unit/bank unit/denoise unit/flac unit/gpu unit/vst3 test_events \
                 test_rough_hosts test_io_ test_render.py test_render_fuzz test_render_tempo \
                 test_flac_options test_flac_library
THREAD_TESTS := unit/gpu test_events test_decoder test_md5 test_render_threads
SANITIZED = $(MAKE) --no-print-directory test ASSERTS=1 CORPUS= CUDA_ARCHS=75
.PHONY: test-sanitizers
test-sanitizers:
	+ASAN_OPTIONS=use_sigaltstack=0:intercept_tls_get_addr=0:exitcode=99:hard_rss_limit_mb=4096 \
	    UBSAN_OPTIONS=exitcode=99 \
	    LSAN_OPTIONS=suppressions=$(CURDIR)/tests/support/leaks.supp:print_suppressions=0 \
	    $(SANITIZED) BUILD=$(BUILD)/asan ONLY='$(or $(ONLY),$(ADDRESS_TESTS))' \
	    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
	+$(SANITIZED) BUILD=$(BUILD)/tsan ONLY='$(or $(ONLY),$(THREAD_TESTS))' \
	    CFLAGS='-O1 -g -fsanitize=thread'
