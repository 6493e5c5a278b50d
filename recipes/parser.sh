#!/usr/bin/env bash
# Rebuilds agent/builtin/parser.safetensors from the paraphrases, in about an hour on one core.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
train() { python -m agent.builtin.training --checkpoint "$work/checkpoint.safetensors" --cache "$work/words.npz" "$@"; }

# The shipped weights had these twelve stages, but the paraphrases grew meanwhile: contrasts.txt came in at the third,
# subordinate.txt at the fifth and daily.txt at the ninth. So this gives a parser of the same kind, not the same bytes.
train --texts 200000 --seed 0 --out "$work/first.safetensors"
train --texts 170000 --seed 1 --lr 3e-3 --out "$work/second.safetensors"
train --texts 60000 --seed 2 --lr 1.2e-3 --out "$work/third.safetensors"
train --texts 25000 --seed 3 --lr 6e-4 --out "$work/fourth.safetensors"
train --texts 180000 --seed 4 --lr 2e-3 --out "$work/fifth.safetensors"
train --texts 60000 --seed 5 --lr 7e-4 --out "$work/sixth.safetensors"
train --texts 50000 --seed 6 --lr 6e-4 --out "$work/seventh.safetensors"
train --texts 80000 --seed 7 --lr 9e-4 --out "$work/eighth.safetensors"
train --texts 250000 --seed 8 --lr 2.2e-3 --out "$work/ninth.safetensors"
train --texts 110000 --seed 9 --lr 1e-3 --out "$work/tenth.safetensors"
train --texts 45000 --seed 10 --lr 6e-4 --out "$work/eleventh.safetensors"
train --texts 60000 --seed 11 --lr 7e-4 --out agent/builtin/parser.safetensors
