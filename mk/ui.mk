# The library of the windows. It takes the port tables and none of the engines.
# make test-windows: opens them in real hosts under Xvfb. make screenshots CORPUS=DIR: docs/images.

WINDOWS := $(BUNDLE)/warpfx_ui.so
WINDOW_OBJECTS := $(call objects,$(UI_SOURCES))
WINDOW_LIBS := -lcairo -lX11

all: $(WINDOWS)

$(WINDOWS): $(WINDOW_OBJECTS) $(call objects,$(wildcard plugins/*/ports.c) common/backend.c \
            common/util.c $(addprefix common/plugin/,plugin.c port.c port_text.c))
	@mkdir -p $(@D)
	$(LINK_PLUGIN) -o $@ $^ $(WINDOW_LIBS) -lm
