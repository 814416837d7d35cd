import onnxruntime
import pytest

from greenhouse_inspector.core.model_card import read_card
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.vision.session import Session
from test.scenes import plain_capture

FOLDER = resource("models/lettuce-seg")
CARD = read_card(FOLDER, "lettuce")
GPU = "CUDAExecutionProvider" in onnxruntime.get_available_providers()


@pytest.mark.skipif(GPU, reason="needs a machine with no GPU")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_tensorrt_that_is_offered_but_does_not_load_is_not_reported(monkeypatch):
    offered = ["TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
    assert Session(FOLDER, CARD).provider == "CPU"


@pytest.mark.skipif(not GPU, reason="needs onnxruntime-gpu and a GPU")
def test_the_gpu_measures_as_the_cpu_does(lettuce, monkeypatch):
    if lettuce.segmenter.session.provider == "CPU":
        pytest.skip("onnxruntime-gpu found no GPU")
    on_gpu = lettuce.observe(plain_capture())
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    on_cpu = type(lettuce)().observe(plain_capture())
    for name in ("height", "crown_width"):
        gpu, cpu = (
            {one.slot: one.traits[name].value for one in found} for found in (on_gpu, on_cpu)
        )
        assert gpu == pytest.approx(cpu, abs=0.003)
