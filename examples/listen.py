import rclpy
from greenhouse_interfaces.msg import PhenotypeArray
from rclpy.qos import DurabilityPolicy, QoSProfile


def show(capture):
    for plant in capture.phenotypes:
        print(capture.source, plant.index, {t.name: t.value for t in plant.traits}, flush=True)


rclpy.init()
qos = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
(node := rclpy.create_node("listener")).create_subscription(PhenotypeArray, "phenotypes", show, qos)
rclpy.spin(node)
