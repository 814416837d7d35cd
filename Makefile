PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := .venv/bin
ifdef ROS_DISTRO
# pip, unlike uv, sees the system's packages, and so leaves JetPack's NumPy and ONNX Runtime alone.
INSTALL := $(BIN)/python -m pip install --quiet --constraint .venv/system.txt
else
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python \
	--constraint requirements/pins.txt
endif
COLCON_BUILD := --log-base .venv/log build --merge-install --build-base .venv/build --install-base .venv
DEFINITIONS := $(shell find interfaces -type f)
SIDE_BY_SIDE := --numprocesses 2 --dist loadfile
DATA ?= ../shared/data
INTO = --credits models/$(1)/credits.yaml --out models/$(1)

CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
CONDA_CREATE = $(or $(CONDA),$(error This needs micromamba, mamba or conda)) create --quiet --yes \
	--override-channels --channel conda-forge

.PHONY: setup demo gazebo test test-slow test-endurance test-oldest test-training lint peers pins models
setup: .venv/.interfaces

demo: setup
	@$(BIN)/greenhouse demo $(ARGS)

gazebo: setup .venv/bin/gz
	@$(BIN)/greenhouse demo --sim gazebo $(ARGS)

test: lint
	$(BIN)/pytest $(SIDE_BY_SIDE) -m "not slow" $(ARGS)

# Faults under running nodes, and the docs' commands. One of them fills two cores.
test-slow: setup .venv/.test
	$(BIN)/pytest -m slow $(ARGS)

test-endurance: setup .venv/.test
	$(BIN)/pytest -s --endurance -k "random_moments or memory_stays_flat" test/nodes $(ARGS)

# JetPack 6 has Python 3.10, and its ONNX Runtime needs NumPy 1. There is no ROS in this one.
test-oldest: .venv/.package
	test -x .venv/oldest/bin/python || $(CONDA_CREATE) --prefix "$(VENV)/oldest" python=3.10
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/oldest/bin/python \
		--constraint requirements/oldest.txt --editable . hypothesis openpyxl pytest-xdist \
		setuptools yourdfpy
	.venv/oldest/bin/python -m pytest $(SIDE_BY_SIDE) --ignore test/console/test_browser.py \
		--ignore test/cli/test_install.py -m "not slow" $(ARGS)

# The networks' tests, with PyTorch for the CPU. They fetch pretrained models from huggingface.co.
test-training: .venv/.package
	test -x .venv/training/bin/python || $(CONDA_CREATE) --prefix "$(VENV)/training" python=3.11 \
		pytorch-cpu=2.13 torchvision ultralytics=8.4.25
	$(BIN)/uv pip install --quiet --python .venv/training/bin/python --editable ".[train]" \
		hypothesis pytest-xdist
	OMP_NUM_THREADS=1 .venv/training/bin/python -m pytest --numprocesses 2 \
		test/training/test_networks.py test/training/test_crop_training.py \
		test/training/test_pictures.py $(ARGS)

lint: setup .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Set-up talks on stderr, so that `make -s demo ARGS=--json` prints nothing but JSON.
.venv/.package: setup.py requirements/pins.txt
	@echo "Installing into .venv" >&2
	@$(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) .venv
	@$(BIN)/python -m pip install --quiet uv >&2
	@$(BIN)/python -m pip list --format=freeze 2>/dev/null | grep -iE '^(numpy|onnxruntime)' \
		| grep -v '^numpy==1.21' >.venv/system.txt || true
	@grep -q '^numpy' .venv/system.txt || cat requirements/oldest.txt >>.venv/system.txt
	@$(INSTALL) --editable . >&2
	@$(BIN)/python -m compileall -q greenhouse_inspector
	@touch $@

.venv/.test: .venv/.package requirements/test.txt
	@$(INSTALL) -r requirements/test.txt
	@touch $@

.venv/.interfaces: .venv/.package requirements/ros.txt $(DEFINITIONS)
ifdef ROS_DISTRO
	@echo "Building the messages against ROS 2 $(ROS_DISTRO)" >&2
	@colcon $(COLCON_BUILD) --base-paths interfaces/greenhouse_interfaces \
		--cmake-args -DBUILD_TESTING=OFF "-DCMAKE_INSTALL_RPATH=$(VENV)/lib" >&2
	@$(BIN)/python interfaces/preload.py
else ifeq ($(shell uname -m),x86_64)
	@echo "Installing ROS 2 wheels and building the messages (about a minute)" >&2
	@$(INSTALL) -r requirements/ros.txt
	@PATH="$(VENV)/bin:$$PATH" AMENT_PREFIX_PATH="$(VENV)" CMAKE_PREFIX_PATH="$(VENV)" \
		$(BIN)/colcon $(COLCON_BUILD) \
		--base-paths interfaces/greenhouse_interfaces interfaces/stand_ins/*_msgs \
		--cmake-args -GNinja -DBUILD_TESTING=OFF \
		"-DCMAKE_PROJECT_INCLUDE=$(CURDIR)/interfaces/ros_wheels_fix.cmake" \
		>.venv/colcon.log 2>&1 || { cat .venv/colcon.log .venv/log/latest/*/stdout_stderr.log >&2; exit 1; }
else
	@echo "No ROS 2 is sourced and its wheels are for x86-64, so the demo will run in one process" >&2
endif
	@touch $@

# The server and the Python bindings live apart, or their protobuf descriptors clash.
.venv/bin/gz: config/gz.sh | .venv/.package
	@echo "Installing Gazebo Harmonic into .venv (3.6 GB)" >&2
	@$(CONDA_CREATE) --prefix "$(VENV)/gazebo/server" gz-sim8=8.10 mesalib "sqlite>=3.50" >&2
	@$(CONDA_CREATE) --prefix "$(VENV)/gazebo/client" gz-transport14-python gz-msgs11-python \
		python=$$($(BIN)/python -c 'import sys; print(*sys.version_info[:2], sep=".")') >&2
	@install -m 755 config/gz.sh $@

# What the benchmarks compare with, in an environment of their own.
peers:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --editable ".[train]" open3d-cpu plantcv

pins: .venv/.package
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate \
		setup.py requirements/ros.txt requirements/test.txt --output-file requirements/pins.txt

# The shipped models. The networks need the `train` extra, and resume if they are interrupted.
models:
	greenhouse train lettuce $(DATA)/lettuce-clouds \
		--credits models/lettuce-weight/credits.yaml --out models/lettuce-weight
	greenhouse train lettuce $(DATA)/lettuce-rafts $(DATA)/lettuce-photos/field \
		--extra $(DATA)/lettuce-photos models/lettuce-seg/model-labelled \
		--backgrounds $(DATA)/strawberry-ripeness/images/train \
		--credits models/lettuce-seg/credits.yaml --out models/lettuce-seg
	greenhouse train canopy $(DATA)/vine-canopy $(call INTO,canopy)
	greenhouse train strawberry $(DATA)/strawberry-ripeness $(call INTO,strawberry)
	greenhouse train pests $(DATA)/strawberry-disease --host strawberry \
		--backgrounds $(DATA)/strawberry-ripeness/images/train \
		--backgrounds $(DATA)/apple-orchard/images/train \
		--backgrounds $(DATA)/lettuce-photos \
		--backgrounds $(DATA)/lettuce-rafts/images/train $(call INTO,pests-strawberry)
	greenhouse train apple $(DATA)/apple-orchard $(DATA)/apple-defects $(call INTO,apple-detector)
	greenhouse train apple $(DATA)/apple-orchard $(DATA)/apple-defects --arch edge-transformer \
		$(call INTO,apple-segmenter)
