# Tests that need more than `make deps` alone installs; name `deps` with them to get the rest.
# make test-hosts    Ardour, jalv, lv2file, GStreamer, PipeWire and pedalboard
# make test-install  the Debian package, and an installation from a clone
# make test-builds   clang without nvcc, and aarch64 with its DSP tests under qemu

PACKAGES += $(if $(filter test-hosts,$(MAKECMDGOALS)),ardour jackd2 jalv lv2file locales \
                 gstreamer1.0-tools gstreamer1.0-plugins-good gstreamer1.0-plugins-bad \
                 pipewire-bin python3-pip) \
            $(if $(filter bench,$(MAKECMDGOALS)),time python3-pip) \
            $(if $(filter test-install deb,$(MAKECMDGOALS)),dpkg-dev git man-db) \
            $(if $(filter test-builds,$(MAKECMDGOALS)),clang gcc-aarch64-linux-gnu \
                 libc6-dev-arm64-cross qemu-user)

# Tests of the whole bundle load the built libraries and play the clip.
$(filter $(BUILD)/tests/unit/bundle/%,$(UNIT_TESTS)): | all

.PHONY: test-hosts test-install test-builds
test bench: $(CLIP)

# Debian has no pedalboard.
PEDALBOARD := $(BUILD)/python/pedalboard
$(PEDALBOARD): | $(FIRST)
	/usr/bin/python3 -m pip install --quiet --no-deps --target $(@D) 'pedalboard>=0.9.6'

bench: $(if $(filter %pedalboard.py,$(SCRIPT_BENCHES)),$(PEDALBOARD))
bench test-hosts: TEST_ENVIRONMENT += PYTHONPATH=$(CURDIR)/tests/host:$(abspath $(BUILD)/python)

test-hosts: all $(CLIP) $(PEDALBOARD)
	$(TEST_ENVIRONMENT) tests/run $(call named,tests/host/real,host_*.py)

test-install: deb $(CLIP)
	$(TEST_ENVIRONMENT) tests/run tests/host/install.py

test-builds: | $(FIRST)
	+tests/host/builds.sh $(abspath $(BUILD))
