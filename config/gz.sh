#!/bin/bash
# `make gazebo` installs this as .venv/bin/gz: Gazebo in its own environment, without ROS's wheels.
export CONDA_PREFIX="$(cd "$(dirname "$0")/../gazebo/server" && pwd)"
export PATH="$CONDA_PREFIX/bin:$PATH"
unset LD_LIBRARY_PATH PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE GZ_CONFIG_PATH
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done
exec "$CONDA_PREFIX/bin/gz" "$@"
