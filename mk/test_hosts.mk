# Tests that need more than `make deps` alone installs; name `deps` with them to get the rest.
# make test-hosts    Ardour, jalv and lv2file, and a decimal-comma locale
# make test-install  the Debian package, and an installation from a clone
# make test-builds   clang without nvcc, and aarch64 with its DSP tests under qemu

PACKAGES += $(if $(filter test-hosts,$(MAKECMDGOALS)),ardour jackd2 jalv lv2file locales) \
            $(if $(filter bench,$(MAKECMDGOALS)),time) \
            $(if $(filter test-install deb,$(MAKECMDGOALS)),dpkg-dev git man-db) \
            $(if $(filter test-builds,$(MAKECMDGOALS)),clang gcc-aarch64-linux-gnu \
                 libc6-dev-arm64-cross qemu-user)

# Tests of the whole bundle load the built libraries and play the clip.
$(filter $(BUILD)/tests/unit/bundle/%,$(UNIT_TESTS)): | all

.PHONY: test-hosts test-install test-builds
test bench: $(CLIP)

test-hosts: all $(CLIP)
	$(TEST_ENVIRONMENT) PYTHONPATH=$(CURDIR)/tests/host \
	    tests/run $(call named,tests/host/real,host_*.py)

test-install: deb $(CLIP)
	$(TEST_ENVIRONMENT) tests/run tests/host/install.py

test-builds: | $(FIRST)
	+tests/host/builds.sh $(abspath $(BUILD))
