# The LADSPA library, and the bundle's Turtle.
# make generated: brings the committed Turtle and docs/ports.md up to date.

LADSPA := $(BUILD)/ladspa/warpfx.so
GENERATOR := $(BUILD)/generate
COMMITTED_TURTLE := ttl/generated

all: $(LADSPA) $(BUNDLE)/manifest.ttl

$(LADSPA): $(call objects,$(call sources,interfaces/ladspa)) $(CORE)
	@mkdir -p $(@D)
	$(LINK_PLUGIN) -o $@ $^ $(CORE_LIBS)

$(GENERATOR): $(call objects,$(call sources,ttl)) $(CORE)
	$(LINK) -o $@ $^ $(CORE_LIBS)

# A cross build can't run the generator, and takes the committed Turtle. Before `make deps` there
# may be no compiler to ask, and that is no cross build.
ifeq ($(filter-out $(shell uname -m)-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
$(BUNDLE)/manifest.ttl: $(GENERATOR)
	@mkdir -p $(@D)
	rm -f $(@D)/*.ttl
	$(GENERATOR) $(@D) $(BUILD)/ports.md
else
$(BUNDLE)/manifest.ttl: $(wildcard $(COMMITTED_TURTLE)/*.ttl)
	@mkdir -p $(@D)
	cp $^ $(@D)
endif

.PHONY: generated
generated: $(BUNDLE)/manifest.ttl
	rm -rf $(COMMITTED_TURTLE)
	mkdir -p $(COMMITTED_TURTLE) docs
	cp $(BUNDLE)/*.ttl $(COMMITTED_TURTLE)
	cp $(BUILD)/ports.md docs/ports.md
