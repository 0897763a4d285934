#!/usr/bin/env bash
# This script trains the weights that ship with srsweb and writes them to OUT/shipped.
# It then scores the neural models on the six public review logs.
# usage: train_weights.sh LOGS OUT, where LOGS holds learner-a.csv to learner-f.csv (docs/benchmark.md).
set -euo pipefail
logs=$1 out=$2

train() {
  local model=$1 simulated=$2 steps=$3
  shift 3
  srsweb pretrain "$model" --simulated "$simulated" --steps "$steps" --out "$out/shipped/simulated"
  local fine_tuning=(--start-from "$out/shipped/simulated" --seed 1 "$@")
  # Learner f's log is licensed under the GPL, so weights trained on that log must not be shipped.
  srsweb pretrain "$model" "$logs"/learner-[abcde].csv "${fine_tuning[@]}" --out "$out/shipped"
  srsweb pretrain "$model" "$logs"/learner-[ace].csv "${fine_tuning[@]}" --out "$out/ace"
  srsweb pretrain "$model" "$logs"/learner-[bdf].csv "${fine_tuning[@]}" --out "$out/bdf"
}

train gru 100 256 --simulated 20
for model in gru-p gru-p-short; do train $model 100 32 --simulated 20; done
for model in gru-503 lstm; do train $model 500 2000 --simulated 100 --steps 200; done
train rwkv 500 3000 --simulated 100 --steps 300

srsweb benchmark "$logs" --models gru,gru-p,gru-p-short,gru-503,lstm,rwkv,rwkv-p \
  --weights "$out/ace" --weights "$out/bdf"
