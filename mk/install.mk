# make install | uninstall [PREFIX=/usr/local] [DESTDIR=DIR]
# make install-user | uninstall-user: the same in the home folder, where hosts also look.
# make deb: a Debian package, in the build folder.

PREFIX ?= /usr/local
MANUAL := $(BUILD)/warpfx.1

BIN_DIR = $(DESTDIR)$(PREFIX)/bin
MAN_DIR = $(DESTDIR)$(PREFIX)/share/man/man1
DOC_DIR = $(DESTDIR)$(PREFIX)/share/doc/warpfx
LV2_DIR = $(DESTDIR)$(PREFIX)/lib/lv2
LADSPA_DIR = $(DESTDIR)$(PREFIX)/lib/ladspa
VST3_DIR = $(DESTDIR)$(PREFIX)/lib/vst3
DATA_DIR = $(DESTDIR)$(PREFIX)/share/warpfx
install-user uninstall-user: VST3_DIR = $(DESTDIR)$(HOME)/.vst3
install-user uninstall-user: override PREFIX = $(HOME)/.local
install-user uninstall-user: LV2_DIR = $(DESTDIR)$(HOME)/.lv2
install-user uninstall-user: LADSPA_DIR = $(DESTDIR)$(HOME)/.ladspa

# The release's number is in the Makefile.
$(call objects,$(shell grep -rl WARPFX_VERSION tools ttl interfaces)): Makefile

# `sudo make install` may have left one that belongs to root.
$(MANUAL): packaging/manual packaging/warpfx.1.in $(COMMAND)
	rm -f $@
	packaging/manual $(EMULATOR) $(COMMAND) <packaging/warpfx.1.in >$@

.PHONY: install install-user uninstall uninstall-user deb
install install-user: all $(MANUAL)
	rm -rf "$(LV2_DIR)/warpfx.lv2" "$(VST3_DIR)/warpfx.vst3" "$(DOC_DIR)" "$(DATA_DIR)"
	install -D -t "$(BIN_DIR)" $(COMMAND)
	install -D -m 644 -t "$(LV2_DIR)/warpfx.lv2" $(BUNDLE)/*
	install -D -m 644 -t "$(LADSPA_DIR)" $(LADSPA)
	[ ! -f $(VST3) ] || install -D -m 644 $(VST3) "$(VST3_DIR)/$(VST3:$(BUILD)/vst3/%=%)"
	install -D -m 644 -t "$(DATA_DIR)/pipewire" packaging/pipewire/*.conf
	folder="$(LADSPA_DIR)"; sed -i "s|plugin = warpfx|plugin = \"$${folder#"$(DESTDIR)"}/warpfx.so\"|" \
	    "$(DATA_DIR)"/pipewire/*.conf
	install -D -m 644 -t "$(MAN_DIR)" $(MANUAL)
	find $(wildcard README.md CHANGELOG.md docs) /dev/null -type f ! -name '*.py' \
	    -exec install -D -m 644 {} "$(DOC_DIR)/{}" ';'
	echo "Installed $(BIN_DIR)/warpfx, $(LV2_DIR)/warpfx.lv2 and $(LADSPA_DIR)/warpfx.so"
	[ ! -f $(VST3) ] || echo "Installed $(VST3_DIR)/warpfx.vst3"

uninstall uninstall-user:
	rm -rf "$(LV2_DIR)/warpfx.lv2" "$(VST3_DIR)/warpfx.vst3" "$(DOC_DIR)" "$(DATA_DIR)"
	rm -f "$(BIN_DIR)/warpfx" "$(LADSPA_DIR)/warpfx.so" "$(MAN_DIR)/warpfx.1"

deb: all $(MANUAL)
	rm -rf $(BUILD)/package $(BUILD)/warpfx_*.deb
	$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=$(BUILD)/package/debian/warpfx >/dev/null
	packaging/deb $(BUILD)/package $(VERSION)
