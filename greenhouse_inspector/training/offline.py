"""Ultralytics, kept off the network. Import it only through here."""

import os
import tempfile

# It reads these as it is imported.
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
os.environ.setdefault("YOLO_CONFIG_DIR", tempfile.gettempdir())
from ultralytics.nn import tasks
from ultralytics.nn.modules import block, head
from ultralytics.utils.loss import v8DetectionLoss

__all__ = ["block", "head", "tasks", "v8DetectionLoss"]
