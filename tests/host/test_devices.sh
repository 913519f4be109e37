#!/bin/bash
# warpfx devices numbers each device, and says why a back end is missing.
set -euxo pipefail
empty=$(mktemp -d)
trap 'rmdir "$empty"' EXIT

listing=$("$BUILD/bin/warpfx" devices)
grep -E '^ +CPU +(sse2|avx2|avx512|neon)$' <<<"$listing"
grep -E '^( -  CUDA    missing: .+| 0  CUDA +.+ GiB)$' <<<"$listing"
grep -E '^( -  OpenCL  missing: .+| *[0-9]+  OpenCL +.+ GiB.*)$' <<<"$listing"

listing=$(OCL_ICD_VENDORS=$empty CUDA_VISIBLE_DEVICES= "$BUILD/bin/warpfx" devices)
[[ $(grep -c 'missing: .' <<<"$listing") == 2 ]]

status=0
"$BUILD/bin/warpfx" devices extra || status=$?
[[ $status == 2 ]]
