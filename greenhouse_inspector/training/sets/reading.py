"""Pairs a folder's pictures with their labels, however it is laid out, and splits it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import MAX_JSON_MEGABYTES
from greenhouse_inspector.core.pictures import pictures_in
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.core.settings import read_json, read_yaml
from greenhouse_inspector.core.sheets import read_sheet, text
from greenhouse_inspector.training.sets import formats
from greenhouse_inspector.training.sets.labelled import Labelled, class_name

_HELD_OUT = {"val", "valid", "validation", "test"}
_LABEL_FOLDERS = {"labels", "masks", "annotations", "segmentationclass"}
_DESCRIPTIONS = ("data.yaml", "data.yml", "dataset.yaml")
_CLASS_LISTS = ("classes.txt", "labels.txt", "class_names.txt", "obj.names")
_NOT_CLASSES = {"background", "_background_", "__ignore__", ""}


class Description(BaseModel):
    """The part of a YOLO `data.yaml` that is used, and two keys of our own."""

    names: dict[int, str] | list[str] = []
    host: str | None = None  # the plant that a pest model is for
    beneficial: list[str] = []


@dataclass(frozen=True)
class LabelledSet:
    name: str
    classes: tuple[str, ...]
    train: list[Labelled]
    held_out: list[Labelled]
    unlabelled: int  # pictures with no label file, which are left out
    description: Description


def read_set(folder: Path, recipe: Recipe) -> LabelledSet:
    """Held out are the `val` folders, or else the last third by name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    description = _description(folder)
    names = _numbered(description.names) or dict(enumerate(recipe.classes))
    files = pictures_in(folder)
    masks = [path for path in files if _among_labels(path, folder) and path.suffix == ".png"]
    pictures = sorted(set(files) - set(masks))
    pairs = list(_labelled(folder, pictures, masks, names))
    if not pairs:
        raise InputError(
            f"{folder}: no picture has labels (YOLO text, COCO or LabelMe JSON, or masks/*.png)"
        )
    notes = _notes(folder, {one.picture.stem for one, _ in pairs})
    pairs = [(replace(one, note=notes.get(one.picture.stem, "")), source) for one, source in pairs]
    pairs.sort(key=lambda pair: pair[0].picture)
    found = set().union(*(one.labels for one, _ in pairs))
    classes = tuple(
        name for name in dict.fromkeys([*names.values(), *sorted(found)]) if name in found
    )
    if len(recipe.understood) == len(classes) == 1:
        classes = recipe.understood
        pairs = [(_renamed(one, classes[0]), source) for one, source in pairs]
    if not classes or (recipe.understood and not set(classes) & set(recipe.understood)):
        raise InputError(
            f"{folder}: its classes are {', '.join(classes) or 'none'}; "
            f"expected {' or '.join(recipe.understood) or 'at least one'}"
        )
    held = [_is_held_out(folder, one.picture, source) for one, source in pairs]
    if not any(held):
        # A run of neighbours, since consecutive frames often show the same plants.
        held = [index >= len(pairs) - len(pairs) // 3 for index in range(len(pairs))]
    return LabelledSet(
        folder.resolve().name,
        classes,
        [one for (one, _), out in zip(pairs, held, strict=True) if not out],
        [one for (one, _), out in zip(pairs, held, strict=True) if out],
        len(pictures) - len(pairs),
        description,
    )


def read_extra(folder: Path, labels: Path, classes: Sequence[str]) -> list[Labelled]:
    """Pictures in `folder` whose labels are kept apart, as labels/<picture's folder>/<name>.txt."""
    pairs = ((p, labels / p.parent.name / p.with_suffix(".txt").name) for p in pictures_in(folder))
    names = dict(enumerate(classes))
    return [formats.read_yolo(picture, file, names) for picture, file in pairs if file.is_file()]


def _description(folder: Path) -> Description:
    for name in _DESCRIPTIONS:
        if (folder / name).is_file():
            return read_yaml(Description, folder / name)
    for path in (path for name in _CLASS_LISTS for path in sorted(folder.rglob(name))):
        with blaming(path, UnicodeError):
            return Description(names=path.read_text(encoding="utf-8-sig").splitlines())
    return Description()


def _notes(folder: Path, pictures: set[str]) -> dict[str, str]:
    """By the picture's name without its ending."""
    if not (path := next(folder.glob("notes.[cx]*"), None)):
        return {}
    columns = {
        "picture": {"picture", "image", "file"}.__contains__,
        "text": {"text", "note"}.__contains__,
    }
    notes = {}
    for line, row in read_sheet(path, columns, ("picture", "text")).rows.items():
        typed = PureWindowsPath(text(row["picture"]))
        if (name := typed.name if typed.name in pictures else typed.stem) not in pictures:
            raise InputError(f"{path}: line {line}: no labelled picture is named {typed.name}")
        notes[name] = text(row["text"])
    return notes


def _numbered(names: dict[int, str] | list[str]) -> dict[int, str]:
    """From 0, whether or not the background was listed before them."""
    listed = sorted(names.items()) if isinstance(names, dict) else list(enumerate(names))
    kept = [(n, class_name(name)) for n, name in listed if class_name(name) not in _NOT_CLASSES]
    skipped = sum(number < kept[0][0] for number, _ in listed) if kept else 0
    return {number - skipped: name for number, name in kept}


def _labelled(
    folder: Path, pictures: list[Path], masks: list[Path], names: formats.Names
) -> Iterator[tuple[Labelled, Path]]:
    """Each labelled picture, and the file that its labels came from."""
    by_stem = defaultdict(list)
    for picture in pictures:
        by_stem[picture.stem].append(picture)
    visible = [path for path in sorted(folder.rglob("[!.]*")) if path.name not in _CLASS_LISTS]
    sources: dict[Path, Path] = {}
    for path in [*(path for path in visible if path.suffix in (".txt", ".json")), *masks]:
        document = read_json(path, MAX_JSON_MEGABYTES) if path.suffix == ".json" else None
        if isinstance(document, dict) and {"images", "annotations"} <= set(document):
            with blaming(path, KeyError, TypeError):
                named = {one["id"]: PureWindowsPath(one["file_name"]) for one in document["images"]}
            files = {
                image: _nearest(by_stem[name.stem], path, name.name, name.parts)
                for image, name in named.items()
            }
            read = formats.read_coco(path, document, files)
        elif document is not None and not (isinstance(document, dict) and "shapes" in document):
            continue
        elif by_stem[path.stem] or _among_labels(path, folder):
            picture = _nearest(by_stem[path.stem], path, path.stem)
            if document:
                read = [formats.read_labelme(picture, path, document)]
            else:
                read = [
                    (formats.read_yolo if path.suffix == ".txt" else formats.read_png)(
                        picture, path, names
                    )
                ]
        else:
            continue
        for one in read:
            if one.picture in sources:
                raise InputError(f"{path}: {sources[one.picture]} also labels {one.picture.name}")
            sources[one.picture] = path
            yield one, path


def _nearest(candidates: list[Path], labels: Path, name: str, parts: Iterable[str] = ()) -> Path:
    """Of pictures with one name, that whose folders are most like the label file's."""
    if not candidates:
        raise InputError(f"{labels}: there is no picture named {name}; is a folder misplaced?")
    hints = {*labels.parts, *parts, *labels.stem.split("_")}
    ranked = sorted((-len(hints & set(picture.parts)), picture) for picture in candidates)
    if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
        raise InputError(f"{labels}: it could belong to {ranked[0][1]} or to {ranked[1][1]}")
    return ranked[0][1]


def _among_labels(path: Path, folder: Path) -> bool:
    return any(part.lower() in _LABEL_FOLDERS for part in path.relative_to(folder).parts[:-1])


def _is_held_out(folder: Path, picture: Path, source: Path) -> bool:
    words = [*picture.relative_to(folder).parts[:-1], *source.relative_to(folder).parts[:-1]]
    words += source.stem.split("_") if source.stem != picture.stem else []
    return any(word.lower().rstrip("0123456789") in _HELD_OUT for word in words)


def _renamed(one: Labelled, name: str) -> Labelled:
    shapes = tuple(replace(shape, label=name) for shape in one.shapes)
    return replace(one, shapes=shapes, mask_names=dict.fromkeys(one.mask_names, name))
