#!/usr/bin/env bash
# Simulate clips, write questions from their labels, and answer those from the audio.
# Usage: examples/benchmark.sh NEW_FOLDER
set -euo pipefail
out=$1

earwitness simulate "$(dirname "$0")/sounds/index.csv" --split test --clips 12 --out "$out"
earwitness make-benchmark "$out/scenes_dev" --questions 16 --out "$out/questions.jsonl"
earwitness batch "$out/questions.jsonl" --clips "$out/stereo_dev" --reasoner builtin --out "$out/answers.jsonl"
