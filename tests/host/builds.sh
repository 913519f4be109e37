#!/bin/bash
# builds.sh BUILD: builds with clang and no nvcc, then for aarch64, and runs the DSP tests of both.
set -euo pipefail
shopt -s nullglob
build=$1

# The arm64 libraries are unpacked in a folder of their own, and the system stays as it is.
unpack_arm64_libraries() {
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64
        -o Dir::State::lists="$1/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$1"
        -o Debug::NoLocking=1 -o Acquire::Retries=3 -o APT::Sandbox::User=root)
    mkdir -p "$1"/{lists,archives}/partial
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends libfftw3-dev libcmocka-dev \
        libsndfile1-dev liblilv-dev libflac-dev libx11-dev libcairo2-dev
    # Only the headers: the command opens FFmpeg's libraries when a file needs them.
    (cd "$1/archives" && "${apt[@]}" download lib{avformat,avcodec,avutil,swresample}-dev)
    rm "$1"/archives/libc6* # The cross compiler has its own
    for package in "$1"/archives/*.deb; do
        dpkg-deb -x "$package" "$1/unpacking"
    done
    mv "$1/unpacking" "$1/root"
}

# build_and_test NAME [MAKE ARGUMENT]...
build_and_test() {
    local folder=$build/$1 programs=()
    for source in "${dsp_tests[@]}"; do
        programs+=("$folder/${source%.c}")
    done
    echo "== $1"
    make --no-print-directory BUILD="$folder" NVCC= WERROR=1 ASSERTS=1 "${@:2}" all "${programs[@]}"
    BUILD=$folder tests/run "${programs[@]}"
}

dsp_tests=(tests/unit/{dsp,resynth,bank,flac*}/test_*.c)
build_and_test clang CC=clang demo

root=$build/arm64-libraries/root
[[ -d $root ]] || unpack_arm64_libraries "${root%/*}"
libraries=$root/usr/lib/aarch64-linux-gnu:$root/lib/aarch64-linux-gnu
export EMULATOR="qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$libraries"
# Emulation is some 30 times slower, so only the tests against the plain references run here.
dsp_tests=(tests/unit/*/test_{fft,job*}.c tests/unit/flac*/test_{search,meter}.c)
build_and_test aarch64 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
    CPPFLAGS="-idirafter $root/usr/include/aarch64-linux-gnu" \
    LDFLAGS="-L${libraries%:*} -Wl,-rpath-link,$libraries"
BUILD=$build/clang ARM_WARPFX=$build/aarch64/bin/warpfx ARM_EMULATOR=$EMULATOR EMULATOR= \
    PYTHONDONTWRITEBYTECODE=1 tests/run tests/host/architectures.py
