#!/bin/sh
# Node, seeing only the processes that it starts. It takes root on Linux.
# The inner shell stays as the first process, which has to collect the orphans.
exec unshare --pid --fork --kill-child --mount-proc sh -c 'node "$@"; exit $?' sh "$@"
