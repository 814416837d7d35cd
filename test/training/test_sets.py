import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.training.picture_scores import boundary_f, region_scores, thing_scores
from greenhouse_inspector.training.sets.reading import read_set
from test.running import greenhouse

ANY = Recipe(task="boxes", pixels=1)
CORNERS = [[20, 10], [120, 10], [120, 60], [20, 60]]
SQUARE = cv2.fillPoly(np.zeros((100, 200), np.uint8), [np.array(CORNERS)], 1)
YOLO = "1 0.1 0.1 0.6 0.1 0.6 0.6 0.1 0.6\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        cv2.imwrite(str(path), content)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def coco(split, outline):
    return {
        "images": [{"id": 5, "file_name": f"{split}/a.jpg", "width": 200, "height": 100}],
        "categories": [{"id": 9, "name": "Half-ripe"}],
        "annotations": [
            {"image_id": 5, "category_id": 9, "bbox": [20, 10, 100, 50], "segmentation": outline}
        ],
    }


def palette(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.fromarray(SQUARE * 2)
    picture.putpalette([0, 0, 0, 255, 0, 0, 0, 128, 0])
    picture.save(path)


RUNS = coco_mask.encode(np.asfortranarray(SQUARE))
LABELME = {"imageWidth": 200, "shapes": [{"label": "half ripe", "points": CORNERS}]}
FORMS = {
    "yolo": ("labels/{}/a.txt", lambda _: YOLO),
    "yolo box": ("labels/{}/a.txt", lambda _: "1 0.35 0.35 0.5 0.5\n1 0.5 0.5 0 0.2"),
    "yolo in pixels": ("labels/{}/a.txt", lambda _: "1 20 10 120 10 120 60 20 60"),
    "yolo with names": ("images/{}/a.txt", lambda _: "\ufeffHalf-Ripe 0,35 0,35 0,5 0,5\r\n\r\n"),
    "yolo misplaced": ("{}/labels/a.txt", lambda _: YOLO),
    "coco": ("annotations/instances_{}.json", lambda s: coco(s, [np.ravel(CORNERS).tolist()])),
    "coco box": ("annotations/{}.json", lambda s: coco(s, [])),
    "coco runs": (
        "images/{}/_annotations.coco.json",
        lambda s: coco(s, RUNS | {"counts": RUNS["counts"].decode()}),
    ),
    "labelme": ("images/{}/a.json", lambda _: LABELME),
    "mask": ("masks/{}/a.png", lambda _: SQUARE * 2),
    "palette": ("masks/{}/a.png", None),
}


def make(folder, form="yolo"):
    place, content = FORMS[form]
    write(folder / "classes.txt", "_background_\nunripe\nhalf_ripe\n")
    for split in ("train", "val"):
        write(folder / f"images/{split}/a.jpg", np.dstack([SQUARE * 200] * 3))
        path = folder / place.format(split)
        write(path, content(split)) if content else palette(path)
    return folder


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_set(tmp_path, form):
    labelled = read_set(make(tmp_path, form), ANY)
    assert labelled.classes == ("half_ripe",)
    assert [one.picture.parent.name for one in (*labelled.train, *labelled.held_out)] == [
        "train",
        "val",
    ]
    [thing] = labelled.train[0].things()
    assert thing.box == pytest.approx([0.1, 0.1, 0.6, 0.6], abs=0.011)
    if thing.rings:
        assert (labelled.train[0].regions(labelled.classes, SQUARE.shape) == SQUARE).all()


def test_boxes_among_polygons_are_both_read(tmp_path):
    write(make(tmp_path) / "labels/train/a.txt", YOLO + "0 .5 .5 .1 .1")
    assert [len(one.rings) for one in read_set(tmp_path, ANY).train[0].shapes] == [1, 0]


@pytest.mark.parametrize(
    ("form", "file", "content", "message"),
    [
        ("yolo", "labels/train/a.txt", YOLO + "0 70 35 100 50", r"a.txt, line 2: .*shares"),
        ("yolo", "labels/train/a.txt", "7 .5 .5 .1 .1", "line 1: class '7' is not one of"),
        ("yolo", "labels/train/a.txt", "0 20 10 900 10 120 60", "line 1: lies outside"),
        ("yolo", "labels/train/b.txt", YOLO, "b.txt: there is no picture named b"),
        ("yolo", "classes.txt", "", "name the classes"),
        ("yolo", "masks/train/a.png", SQUARE, "also labels a.jpg"),
        ("mask", "masks/train/a.png", SQUARE * 7, "no class has the value 7"),
        ("mask", "masks/train/a.png", SQUARE[:50], "it is 200x50, and its picture 200x100"),
        ("mask", "masks/train/a.png", np.dstack([SQUARE, SQUARE * 0, SQUARE]), "a colour mask"),
        ("labelme", "images/val/a.json", LABELME | {"imageWidth": 400}, "drawn on 400x100"),
        ("labelme", "images/val/a.json", "{", "a.json: not valid JSON"),
        (
            "coco",
            "annotations/instances_val.json",
            coco("val", []) | {"categories": []},
            "annotation 1",
        ),
    ],
)
def test_what_is_unclear_is_refused_with_its_place(tmp_path, form, file, content, message):
    write(make(tmp_path, form) / file, content)
    with pytest.raises(InputError, match=message):
        read_set(tmp_path, ANY)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["strawberry", "--arch", "yolov9-swim"], "did you mean 'yolov9-swin'"),
        (["pests"], "--host"),
        (["canopy"], "its classes are half_ripe, ripe"),
        (["strawberry"], "cut.jpg"),
    ],
)
def test_train_checks_everything_before_it_starts(tmp_path, arguments, message):
    folder = make(tmp_path / "set")
    write(folder / "classes.txt", "ripe\nhalf_ripe")
    (folder / "images/val/cut.jpg").write_bytes(b"")
    write(folder / "labels/val/cut.txt", "0 .5 .5 .1 .1")
    if arguments == ["canopy"]:
        write(folder / "classes.txt", "half_ripe\nripe")
    result = greenhouse("train", arguments[0], folder, *arguments[1:], cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (1, True), result.stderr
    assert not (tmp_path / "runs").exists()


def test_scores_of_known_answers(tmp_path):
    folder = make(tmp_path)
    for part in ("images/val/{}.jpg", "labels/val/{}.txt"):
        shutil.copy(folder / part.format("a"), folder / part.format("b"))
    pictures, classes = read_set(folder, ANY).held_out, ["half_ripe"]

    def find(_, picture):
        wrong = Instance.boxed("half_ripe", 0.9, (150, 70, 200, 100))
        return [
            Instance.boxed("half_ripe", 0.95, (20, 10, 121, 61))
            if picture is pictures[0]
            else wrong
        ]

    [row], faults = thing_scores(pictures, classes, find, 0.5)
    assert (row["precision"], row["recall"], row["map50"]) == (
        0.5,
        0.5,
        pytest.approx(0.5, abs=0.01),
    )
    assert faults.tolist() == [0, 2]
    [row], _ = region_scores(pictures, classes, find)
    assert (row["iou"], row["boundary_f"]) == (round(5151 / (2 * 5151 + 1500), 3), 0.5)
    assert boundary_f(SQUARE > 0, np.roll(SQUARE, 1, 1) > 0) == 1
