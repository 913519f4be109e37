# The library of the windows. It takes the port tables and the presets, and none of the engines.
# make test-windows: opens them in real hosts under Xvfb.
# make screenshots [MUSIC=FILE] [VOICE=FILE] [SINGER=FILE]: takes those in docs/images anew.

WINDOWS := $(BUNDLE)/warpfx_ui.so
WINDOW_OBJECTS := $(call objects,$(UI_SOURCES)) $(BUILD)/obj/plugins/bundle.windows.o
WINDOW_LIBS := -lcairo -lX11

all: $(WINDOWS)

$(BUILD)/obj/%.windows.o: %.c | $(FIRST)
	@mkdir -p $(@D)
	$(COMPILE) -DBUNDLE_WINDOWS -c -o $@ $<

$(WINDOWS): $(WINDOW_OBJECTS) $(call objects,$(wildcard plugins/*/ports.c presets/*.c) common/backend.c \
            common/simd/simd.c common/util.c $(addprefix common/plugin/,plugin.c port.c port_text.c))
	@mkdir -p $(@D)
	$(LINK_PLUGIN) -o $@ $^ $(WINDOW_LIBS) -lm

PACKAGES += $(if $(filter test-windows screenshots bench lint,$(MAKECMDGOALS)),xvfb libxtst-dev) \
            $(if $(filter test-windows screenshots,$(MAKECMDGOALS)),jackd2 jalv libqt5x11extras5 \
                 xdotool x11-utils python3-pil) \
            $(if $(filter screenshots,$(MAKECMDGOALS)),fonts-noto-core pngquant sndfile-tools)

# Tests without a screen link the windows' code. Those with one load the library, as a host does,
# and link the code only to learn where its widgets are.
WINDOW_UNIT_TESTS := $(filter $(BUILD)/tests/unit/ui/%,$(UNIT_TESTS))
SCREEN_TESTS := $(addprefix $(BUILD)/tests/windows/,test_gestures test_lifetime test_vst3_view)
STAGED := $(SCREEN_TESTS) $(BUILD)/tests/bench/bench_windows
WHERE := $(BUILD)/tests/windows/where

$(WINDOW_UNIT_TESTS) $(STAGED) $(WHERE): $(WINDOW_OBJECTS) $(call objects,tests/unit/ui/desk.c)
$(WINDOW_UNIT_TESTS) $(STAGED) $(WHERE): TOOL_LIBS += $(WINDOW_LIBS)
$(STAGED): $(call objects,tests/windows/stage.c tests/windows/hand.c)
$(STAGED): TOOL_LIBS += -lXtst

.PHONY: test-windows screenshots
test-windows: all $(call only,$(SCREEN_TESTS)) $(WHERE)
	$(TEST_ENVIRONMENT) PYTHONPATH=tests/host GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
	    tests/run $(call only,$(SCREEN_TESTS) tests/windows/test_jalv.py)

screenshots: all $(CLIP) $(WHERE)
	$(TEST_ENVIRONMENT) PYTHONPATH=tests/host tests/windows/screenshots.py \
	    "$${MUSIC:-$(CLIP)}" "$${VOICE:-$(CLIP)}" "$${SINGER:-$(CLIP)}" $(ONLY)
