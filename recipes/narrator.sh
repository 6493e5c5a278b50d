#!/usr/bin/env bash
# Rebuilds the shipped adapter of the Sci-Phi language model, on the shipped hearing: about 30 minutes on one core.
#
#   recipes/narrator.sh SOUNDS/index.csv HEADS FOLDER [OPTION...]
#
# Options, such as --seed or --steps, go to `train`.
set -euo pipefail
python -m recipes.more_sounds "$1" "$3/sounds"
python -m agent train sci-phi "$3/sounds/index.csv" --preset dsast --heads "$2" --out "$3" "${@:4}"
