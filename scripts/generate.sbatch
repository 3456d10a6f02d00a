#!/bin/sh
# Makes a dataset on a cluster; the arguments are those of `fliplab generate`.
# As an array from 0, each task makes one shard. Without an array it collects them.
# To run only the tasks that failed, say how many there were: SHARDS=32 sbatch --array=3,7 …
#SBATCH --job-name=fliplab
#SBATCH --mem-per-cpu=2G
set -eu
if [ -n "${SLURM_ARRAY_TASK_ID:-}" ]; then
    last=${SLURM_ARRAY_TASK_MAX:-$((SLURM_ARRAY_TASK_COUNT - 1))}
    set -- "$@" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$((last + 1))}"
fi
exec "${FLIPLAB:-fliplab}" generate "$@" --threads "${SLURM_CPUS_ON_NODE:-1}"
