#!/bin/sh
# Makes a dataset on a cluster; the arguments are those of `fliplab generate`.
# As an array from 0, each task makes one shard. Without an array it collects them.
#SBATCH --job-name=fliplab
#SBATCH --mem-per-cpu=500M
set -eu
if [ -n "${SLURM_ARRAY_TASK_ID:-}" ]; then
    set -- "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
fi
exec "${FLIPLAB:-fliplab}" generate "$@" --threads "${SLURM_CPUS_ON_NODE:-1}"
