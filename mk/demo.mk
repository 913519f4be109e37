# make demo [IN=song.flac]: plays a clip through the three plugins.

CLIP := $(BUILD)/demo/clip.flac

$(BUILD)/demo/clip: $(call objects,demo/clip.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lsndfile -lm

$(CLIP): $(BUILD)/demo/clip
	$(EMULATOR) $< $@

.PHONY: demo
demo: all $(if $(IN),,$(CLIP))
	demo/run $(COMMAND) "$${IN:-$(CLIP)}" $(BUILD)/demo
