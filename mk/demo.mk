# make demo [IN=song.flac]: does a few of a musician's jobs on a clip.

CLIP := $(BUILD)/demo/clip.flac
NOISY_CLIP := $(BUILD)/demo/noisy.flac

$(BUILD)/demo/clip: $(call objects,demo/clip.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lsndfile -lm

$(CLIP) $(NOISY_CLIP) &: $(BUILD)/demo/clip
	$(EMULATOR) $< $(CLIP) $(NOISY_CLIP)

.PHONY: demo
demo: all $(NOISY_CLIP)
	demo/run $(COMMAND) "$${IN:-$(CLIP)}" $(NOISY_CLIP) $(BUILD)/demo
