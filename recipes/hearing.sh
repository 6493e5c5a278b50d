#!/usr/bin/env bash
# Rebuilds the weights of hearing and of the measured narrator. Times are for two cores.
#
#   recipes/hearing.sh SOUNDS/index.csv HEADS FOLDER [OPTION...]
#
# Options, such as --seed or --steps, go to every `train`.
set -euo pipefail
heads=$2 out=$3 options=("${@:4}")
train() { python -m agent train "$1" "$out/sounds/index.csv" --heads "$heads" --out "$out" "${@:2}" "${options[@]}"; }

# More everyday sounds, from Debian's packages and by synthesis: a minute.
python -m recipes.more_sounds "$1" "$out/sounds"

# The voice encoder is Resemblyzer's own, converted: seconds.
python -m pip download --quiet --no-deps --only-binary :all: --dest "$out/wheel" resemblyzer==0.1.4
python -m recipes.convert_resemblyzer "$out"/wheel/*.whl "$out/start"

train dsast                       # 19,000 steps. About 4 hours with bfloat16, and 10 on one core without.
train tagger --start "$out/start" # 40,000 streams and 2,500 steps: about 90 minutes. Grounding starts from the shipped one.
train tracker                     # 4,900 validation scenes: about 40 minutes.
train acoustics                   # About 35 minutes with bfloat16.
