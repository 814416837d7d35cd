"""The makers' drivers, set up and renamed so that they give this stack's topics."""

from typing import Any

from launch.actions import SetEnvironmentVariable
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.nodes.graph import ODOMETRY, SAFETY, SCAN, large_messages
from greenhouse_inspector.nodes.launching.arguments import OWN_TF, Launch, include
from greenhouse_inspector.robot.description import LIDAR_FRAME, expand
from greenhouse_inspector.robot.settings import HardwareSettings

# The driver's own transform stays out of the tree, and it hears only the safety node.
_BASE_TOPICS = {
    "/cmd_vel": "base/cmd_vel",
    "/tf": "base/tf",
    "/scout_status": "base/status",
    "/battery_state": "battery_state",
}
_ALIGNED_DEPTH = {"camera/aligned_depth_to_color/image_raw": "camera/depth/image_raw"}


def drivers(launch: Launch) -> list[Any]:
    hardware = launch.settings.hardware
    model = {"robot_description": ParameterValue(expand(hardware), value_type=str)}
    program = "robot_state_publisher"
    roomy = [SetEnvironmentVariable(*setting) for setting in large_messages().items()]
    actions = [
        launch.upstream(Node(package=program, executable=program, parameters=[model])),
        launch.upstream(*roomy, *_cameras(hardware), remap=OWN_TF | _ALIGNED_DEPTH),
        *launch.nodes([SAFETY]),
    ]
    if hardware.base != "none":
        actions += [launch.upstream(_base(hardware), remap=_BASE_TOPICS), *launch.nodes([ODOMETRY])]
    if hardware.lidar != "none":
        actions += [launch.upstream(_lidar(hardware)), *launch.nodes([SCAN])]
    if hardware.arm and hardware.arm_plugin:
        actions.append(launch.upstream(*_arm()))
    return actions


def _base(hardware: HardwareSettings) -> Any:
    package, file = "ranger_bringup", f"{hardware.base}.launch.py"
    if hardware.base == "scout_mini_omni":
        package, file = "scout_base", "scout_mini_omni_base.launch.py"
    elif hardware.base == "bunker":
        package, file = "bunker_base", "bunker_base.launch.py"
    return include(package, file, port_name=hardware.can_port, odom_topic_name="base/odom")


def _lidar(hardware: HardwareSettings) -> Any:
    """The maker's launch file takes no arguments, and opens RViz."""
    settings = {
        "lidar_name": "N10_P",
        "interface_selection": "serial",
        "serial_port_": hardware.lidar_port,
        "frame_id": LIDAR_FRAME,
        "scan_topic": "lidar/scan",
        "min_range": 0.15,
        "max_range": 25.0,
        "pubScan": True,
        "pubPointCloud2": False,
    }
    return Node(package="lslidar_driver", executable="lslidar_driver_node", parameters=[settings])


def _cameras(hardware: HardwareSettings) -> list[Any]:
    """The URDF places each lens, so the drivers publish no transforms."""
    serial, nav_serial = hardware.camera_serial, hardware.nav_camera_serial
    others = [_orbbec("nav_camera", nav_serial, 640, 480, device_num=2)] if nav_serial else []
    if hardware.camera != "d435i":
        size = (1280, 800) if hardware.camera == "gemini_336l" else (1280, 720)
        return [*others, _orbbec("camera", serial, *size, device_num=1 + len(others))]
    streams = {
        "align_depth.enable": "true",
        "rgb_camera.color_profile": "1280,720,15",
        "depth_module.depth_profile": "848,480,15",
    }
    realsense = include(
        "realsense2_camera",
        "rs_launch.py",
        camera_namespace="",
        serial_no=f"'{serial}'",
        enable_sync="true",
        publish_tf="false",
        **streams,
    )
    return [*others, realsense]


def _orbbec(name: str, serial: str, width: int, height: int, device_num: int) -> Any:
    return include(
        "orbbec_camera",
        "gemini_330_series.launch.py",
        camera_name=name,
        serial_number=serial,
        device_num=device_num,
        depth_registration="true",
        enable_point_cloud="false",
        publish_tf="false",
        color_width=width,
        color_height=height,
        color_fps=15,
        depth_fps=15,
    )


def _arm() -> list[Any]:
    manager = Node(
        package="controller_manager",
        executable="ros2_control_node",
        parameters=[str(resource("config/arm_controllers.yaml"))],
        remappings=[("~/robot_description", "robot_description")],
    )
    names = ["joint_state_broadcaster", "arm_controller"]
    return [manager, Node(package="controller_manager", executable="spawner", arguments=names)]
