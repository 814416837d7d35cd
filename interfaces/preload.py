"""Lets this virtual environment find the messages built into it, with nothing more to source.

ROS opens type-support libraries by name, and a library that is already loaded answers to its name.
"""

import sys
import sysconfig
from pathlib import Path

libraries = [
    str(path) for path in Path(sys.prefix).glob("lib/libgreenhouse_interfaces__*typesupport*_c.so")
]
packages = [
    str(path.parent) for path in Path(sys.prefix).glob("local/lib/*/*/greenhouse_interfaces")
]
load = f"import ctypes, os; 'ROS_DISTRO' in os.environ and list(map(ctypes.CDLL, {libraries!r}))"
(Path(sysconfig.get_path("purelib")) / "greenhouse_interfaces.pth").write_text(
    "\n".join([*packages, load])
)
