#!/bin/sh
# Runs an experiment on a cluster; the arguments are those of `fliplab run`.
# As an array from 0, each task does one shard of the fits. Without an array it writes the report.
# To run only the tasks that failed, say how many there were: SHARDS=32 sbatch --array=3,7 …
#SBATCH --job-name=fliplab
#SBATCH --mem-per-cpu=2G
set -eu
if [ -n "${SLURM_ARRAY_TASK_ID:-}" ]; then
    last=${SLURM_ARRAY_TASK_MAX:-$((SLURM_ARRAY_TASK_COUNT - 1))}
    set -- "$@" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$((last + 1))}"
fi
exec "${FLIPLAB:-fliplab}" run "$@" --threads "${SLURM_CPUS_ON_NODE:-1}"
