#!/bin/bash
# Stands in for a gridtune that has work left whenever it is stopped.
touch "${SLURM_RESTART_COUNT:+re}started-$SLURM_ARRAY_TASK_ID"
exec sleep 600
