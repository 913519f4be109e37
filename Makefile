# make [all] | deps | demo | test [CORPUS=DIR] | bench | lint | format | install | clean
# This file compiles and links; each further job has a file in mk/.

VERSION := 0.3.0
BUILD ?= build
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wdouble-promotion -Wformat=2 -Wvla \
            -Wstrict-prototypes -Wmissing-prototypes -Wundef -Wcast-qual -Wwrite-strings \
            -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# A compiler finds its own architecture's headers, and a cross compiler must not get this machine's.
LIBRARY_FLAGS = $(filter-out -I/usr/include/%-linux-gnu, \
                $(shell $(PKG_CONFIG) --silence-errors --cflags lilv-0 cairo libavformat))
C_DIALECT = -std=c11 -D_GNU_SOURCE -I. -DWARPFX_VERSION='"$(VERSION)"' \
           $(if $(NVCC),-isystem $(dir $(realpath $(NVCC)))../include) \
           $(patsubst -I%,-isystem %,$(LIBRARY_FLAGS))
# GCC 12 takes some of its own loop addresses for null pointers, and then drops the stores after them.
COMPILE = $(CC) $(C_DIALECT) $(WARNINGS) -fPIC -fvisibility=hidden -pthread -ffp-contract=off \
           -fno-math-errno -fno-trapping-math -fno-delete-null-pointer-checks \
           -MMD -MP $(if $(ASSERTS),,-DNDEBUG) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed
LINK_PLUGIN = $(LINK) -shared -Wl,-z,nodelete,-z,defs,--exclude-libs,ALL
CORE_LIBS := -ldl -lm
TOOL_LIBS := -llilv-0 -logg

SIMD_SETS := $(if $(findstring aarch64,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),neon,sse2 avx2 avx512)
SIMD_FLAGS_avx2 := -mavx2 -mfma -mbmi -mbmi2 -mlzcnt
SIMD_FLAGS_avx512 := $(SIMD_FLAGS_avx2) -mavx512f -mavx512vl -mavx512bw -mavx512dq -mavx512cd \
                     -mprefer-vector-width=512

# The C and kernel files under some folders, and the objects that they make.
sources = $(sort $(shell find $(wildcard $1) /dev/null -name '*.c' -o -name '*.cl'))
objects = $(addprefix $(BUILD)/obj/,$(patsubst %.cl,%.code.o,$(patsubst %.c,%.o, \
          $(filter-out %_simd.c,$1) \
          $(foreach set,$(SIMD_SETS),$(patsubst %.c,%.$(set).o,$(filter %_simd.c,$1))))))

# Interfaces and windows are linked on their own. Everything else is the core library.
TOOLKIT_SOURCES := $(call sources,common/ui plugins/*/ui)
UI_SOURCES := $(TOOLKIT_SOURCES) $(call sources,interfaces/lv2/ui)
NOT_CORE := gpu/embed.c $(UI_SOURCES) $(if $(NVCC),gpu/drivers/cuda_absent.c,gpu/drivers/cuda.c)
CORE := $(BUILD)/libwarpfx.a
BUNDLE := $(BUILD)/lv2/warpfx.lv2
COMMAND := $(BUILD)/bin/warpfx

# Packages are installed before anything else runs, also in a parallel build.
FIRST := $(filter deps,$(MAKECMDGOALS))

.PHONY: all clean
all: $(BUNDLE)/warpfx.so $(COMMAND) | $(FIRST)
	$(if $(NVCC),,@echo "Built without CUDA: there is no nvcc. OpenCL and the CPU work.")

$(CORE): $(call objects,$(filter-out $(NOT_CORE),$(call sources,common gpu flac plugins presets)))
	@rm -f $@
	$(AR) qcs $@ $^

$(BUNDLE)/warpfx.so: $(call objects,$(wildcard interfaces/lv2/*.c)) $(CORE)
	@mkdir -p $(@D)
	$(LINK_PLUGIN) -o $@ $^ $(CORE_LIBS)

$(COMMAND): $(call objects,$(call sources,tools)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(TOOL_LIBS) $(CORE_LIBS)

$(BUILD)/obj/%.o: %.c | $(FIRST)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

define simd_rule
$(BUILD)/obj/%.$1.o: %.c | $(FIRST)
	@mkdir -p $$(@D)
	$$(COMPILE) $(SIMD_FLAGS_$1) -c -o $$@ $$<
endef
$(foreach set,$(SIMD_SETS),$(eval $(call simd_rule,$(set))))

$(BUILD)/obj/presets/embed.o: presets/embed.c $(wildcard presets/*.txt) | $(FIRST)
	@mkdir -p $(@D)
	for file in $(filter %.txt,$^); do printf '%s\0' $$(basename $$file .txt); cat $$file; printf '\0'; \
	    done >$@.txt
	$(COMPILE) -DPRESETS_FILE='"$@.txt"' -c -o $@ $<

clean:
	rm -rf $(BUILD)

# Commands are shown only with V=1.
$(if $(V),,$(eval .SILENT:))

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
