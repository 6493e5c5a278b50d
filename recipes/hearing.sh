#!/usr/bin/env bash
# Rebuilds the weights of hearing and of the measured narrator. Times are for two cores.
#
#   recipes/hearing.sh SOUNDS/index.csv HEADS FOLDER
set -euo pipefail
manifest=$1 heads=$2 out=$3
train() { python -m agent train "$1" "$manifest" --heads "$heads" --out "$out" "${@:2}"; }

# The voice encoder is Resemblyzer's own, converted: seconds.
python -m pip download --quiet --no-deps --only-binary :all: --dest "$out/wheel" resemblyzer==0.1.4
python -m recipes.convert_resemblyzer "$out"/wheel/*.whl "$out/start"

train dsast                       # 19,000 steps. About 4 hours with bfloat16.
train tagger --start "$out/start" # 24,000 streams and 1,500 steps: about 50 minutes. Grounding starts from the shipped one.
train tracker                     # 5,200 validation scenes: about 35 minutes.
train acoustics                   # About 35 minutes with bfloat16.
