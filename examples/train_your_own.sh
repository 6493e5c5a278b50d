#!/usr/bin/env bash
# Train DSAST a little further on the sounds of a manifest, and listen with the result.
# Usage: examples/train_your_own.sh MODEL_FOLDER [MANIFEST] [STEPS]
# The defaults only show the way: real training wants hours of sounds, and thousands of steps of 32 clips.
set -euo pipefail
here=$(dirname "$0")

earwitness train dsast "${2:-$here/sounds/index.csv}" --start "$here/../dsast" --out "$1" \
    --steps "${3:-2}" --batch-size 2 --workers 0
earwitness listen "$here/walk_up.flac" --model "$1"
