# make deps: the Debian and Ubuntu packages that the build, the demo and the tests need.

PACKAGES := build-essential pkg-config lv2-dev ladspa-sdk liblilv-dev \
            libsndfile1-dev libflac-dev opencl-c-headers libx11-dev libcairo2-dev \
            libavformat-dev libswresample-dev libogg-dev
TEST_PACKAGES := libcmocka-dev libfftw3-dev pocl-opencl-icd ocl-icd-libopencl1 lilv-utils sordi flac \
                 sox ffmpeg python3-scipy python3-soundfile
LINT_PACKAGES := clang-format clang-tidy flake8

AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
apt_install = dpkg-query -W -f '$${Status}\n' $1 2>&1 | grep -qv 'ok installed' || exit 0; \
              $(AS_ROOT) apt-get update && $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive \
              apt-get install -y --no-install-recommends $1

.PHONY: deps
deps:
	$(call apt_install,$(PACKAGES) $(if $(filter demo,$(MAKECMDGOALS)),,$(TEST_PACKAGES)) \
	    $(if $(filter lint format,$(MAKECMDGOALS)),$(LINT_PACKAGES)))
