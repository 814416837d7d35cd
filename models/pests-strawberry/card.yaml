name: pests-strawberry
crop: pests
architecture: lite
task: boxes
classes: [angular_leafspot, anthracnose_fruit_rot, blossom_blight, gray_mold, leaf_spot,
  powdery_mildew_fruit, powdery_mildew_leaf]
host: strawberry
beneficial: []
input_pixels: 82944
inputs: []
valid_range: {}
data:
- {name: strawberry-disease (the train part), credit: 'Afzaal, Bhattarai, Pandeya,
    Lee, doi:10.3390/s21196565', licence: CC BY 4.0 by a third party's listing; some
    photos come from the web}
- {name: 'strawberry-ripeness (the train part, as healthy plants)', credit: 'Pastell,
    Lemsalu, Bloch (Luke, Finland), doi:10.5281/zenodo.6126677', licence: CC BY 4.0}
- {name: 'apple-orchard (the train part, as pictures with nothing to find)', credit: the
    Fuji-SfM set, licence: 'CC BY-NC-SA 4.0, which is non-commercial'}
- {name: lettuce-photos/field (as pictures with nothing to find), credit: Barış Ulusoy,
  licence: none stated}
licence: AGPL-3.0, as it was trained with Ultralytics
scores:
  strawberry-disease, angular_leafspot: {labelled: 28, precision: 0.955, recall: 0.75,
    map50: 0.81, map50_95: 0.553}
  strawberry-disease, anthracnose_fruit_rot: {labelled: 20, precision: 0.933, recall: 0.7,
    map50: 0.957, map50_95: 0.643}
  strawberry-disease, blossom_blight: {labelled: 19, precision: 1.0, recall: 1.0,
    map50: 1.0, map50_95: 0.72}
  strawberry-disease, gray_mold: {labelled: 34, precision: 1.0, recall: 0.618, map50: 0.703,
    map50_95: 0.278}
  strawberry-disease, leaf_spot: {labelled: 61, precision: 0.803, recall: 0.934, map50: 0.951,
    map50_95: 0.797}
  strawberry-disease, powdery_mildew_fruit: {labelled: 16, precision: 0.6, recall: 0.375,
    map50: 0.458, map50_95: 0.321}
  strawberry-disease, powdery_mildew_leaf: {labelled: 114, precision: 0.717, recall: 0.711,
    map50: 0.739, map50_95: 0.513}
  strawberry-disease, all: {labelled: 292, precision: 0.858, recall: 0.727, map50: 0.803,
    map50_95: 0.546}
command: greenhouse train pests ../shared/data/strawberry-disease --host strawberry
  --backgrounds ../shared/data/strawberry-ripeness/images/train --backgrounds ../shared/data/apple-orchard/images/train
  --backgrounds ../shared/data/lettuce-photos/field --credits models/pests-strawberry/credits.yaml
  --out models/pests-strawberry
sha256: {model.onnx: 12309fefc556812c40beaa77ff783265052097ab5c25dd9b8a69b85c6061ffb5}
