from pathlib import Path

from setuptools import find_packages, setup

PACKAGE = "greenhouse_inspector"
CROPS = ["lettuce", "canopy", "strawberry", "apple", "pests"]
NODES = [
    "patrol",
    "arm",
    "detector",
    "capture",
    "phenotyping",
    "fresh_weight",
    "crop",
    "recorder",
    "safety",
    "odometry",
    "scan",
    "markers",
    "sim.simulator",
    "sim.gazebo",
]


def shared(*folders: str) -> list[tuple[str, list[str]]]:
    files = [path for folder in folders for path in sorted(Path(folder).rglob("*.*"))]
    return [
        (f"share/{PACKAGE}/{path.parent}", [str(path)]) for path in files if path.suffix != ".pyc"
    ]


setup(
    name=PACKAGE,
    version="0.3.0",
    description="A ROS 2 stack for a crop-inspection robot",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[f"{PACKAGE}*"]),
    package_data={f"{PACKAGE}.console": ["static/*", "templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        *shared("config", "launch", "maps", "models", "urdf"),
    ],
    install_requires=[
        "alembic>=1.13",
        "embreex>=2.17; platform_machine != 'aarch64'",
        "fastapi>=0.115",
        "httpx>=0.27",
        "huggingface-hub>=0.24",
        "jinja2>=3.1",
        "matplotlib>=3.5",
        "numpy>=1.21",
        "onnxruntime>=1.20; platform_machine != 'aarch64'",
        "opencv-python-headless>=4.6",
        "pillow>=9",
        "psycopg[binary]>=3.1",
        "pyarrow>=14",
        "pycocotools>=2.0.7",
        "pydantic>=2.6",
        "pypcd4>=1.1",
        "python-calamine>=0.2",
        "python-dateutil>=2.8",
        "python-multipart>=0.0.18",
        "python-ulid>=2",
        "pyyaml>=5.4",
        "rich>=13",
        "rosbags>=0.10",
        "scikit-learn>=1.7",
        "scipy>=1.8",
        "sqlalchemy>=2",
        "tokenizers>=0.19,<1",
        "trimesh>=4",
        "typer>=0.15",
        "urdf-parser-py>=0.0.4",
        "uvicorn>=0.30",
        "xacro>=2",
    ],
    extras_require={
        "gpu": ["onnxruntime-gpu>=1.20"],
        "train": [
            "onnx",
            "segmentation-models-pytorch>=0.5",
            "timm>=1.0.15",
            "torch>=2.9",
            "torchvision",
            "transformers",
            "ultralytics>=8.4.25,<8.5",
        ],
    },
    entry_points={
        "console_scripts": [
            f"greenhouse = {PACKAGE}.cli.main:main",
            *(f"{node.rpartition('.')[2]}_node = {PACKAGE}.nodes.{node}:main" for node in NODES),
        ],
        f"{PACKAGE}.crops": [
            f"{name} = {PACKAGE}.crops.{name}.crop:{name.title()}" for name in CROPS
        ],
    },
)
