# The VST3 bundle: the engines and the windows in one library. It needs the C headers that Debian
# has in dpf-source, or VST3_HEADERS=DIR for the folder that holds travesty/.

VST3_HEADERS ?= /usr/share/dpf/distrho/src
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
VST3_BUNDLE := $(BUILD)/vst3/warpfx.vst3
VST3 := $(VST3_BUNDLE)/Contents/$(MACHINE)-linux/warpfx.so
PACKAGES += dpf-source

$(VST3): $(call objects,$(call sources,interfaces/vst3) $(TOOLKIT_SOURCES)) \
         $(BUILD)/obj/plugins/bundle.windows.o $(CORE)
	@mkdir -p $(@D)
	$(LINK_PLUGIN) -o $@ $^ $(WINDOW_LIBS) $(CORE_LIBS)

# `make deps` is about to install the headers.
ifneq ($(FIRST)$(wildcard $(VST3_HEADERS)/travesty/base.h),)
all: $(VST3)
else
.PHONY: no-vst3
all: no-vst3
no-vst3:
	echo "Built without VST3: there are no headers in $(VST3_HEADERS). LV2 and LADSPA work."
endif

# The headers let one struct inherit another's members, as -fms-extensions allows.
VST3_USERS := interfaces/vst3/% tests/unit/vst3/% tests/windows/test_vst3_% tests/bench/bench_interface%
$(VST3_USERS:%=$(BUILD)/obj/%.o) $(VST3_USERS:%=tidy/%.c): \
    C_DIALECT += -isystem $(VST3_HEADERS) -fms-extensions
# With that flag, clang-tidy 14 takes a header's includes for those of the file that includes it.
$(VST3_USERS:%=tidy/%.c): TIDY += --checks=-readability-duplicate-include

$(filter $(addprefix $(BUILD)/,$(VST3_USERS)),$(UNIT_TESTS) $(STAGED) $(BENCHES)): \
    $(call objects,tests/unit/vst3/host.c) | all
