name: strawberry-detector
crop: strawberry
architecture: lite
task: boxes
classes: [unripe, ripe]
beneficial: []
input_pixels: 276480
inputs: []
valid_range: {}
data:
- {name: strawberry-ripeness (the train part), credit: 'Pastell, Lemsalu, Bloch (Luke,
    Finland), doi:10.5281/zenodo.6126677', licence: CC BY 4.0}
licence: AGPL-3.0, as it was trained with Ultralytics
scores:
  strawberry-ripeness, unripe: {labelled: 129, precision: 0.613, recall: 0.651, map50: 0.646,
    map50_95: 0.353}
  strawberry-ripeness, ripe: {labelled: 303, precision: 0.87, recall: 0.842, map50: 0.863,
    map50_95: 0.475}
  strawberry-ripeness, all: {labelled: 432, precision: 0.742, recall: 0.746, map50: 0.755,
    map50_95: 0.414}
command: greenhouse train strawberry ../shared/data/strawberry-ripeness --credits
  models/strawberry/credits.yaml --out models/strawberry
sha256: {model.onnx: bf6c9f6aea4bacd037e95180ec41679af683a9cd0ea1b158b7280c5e47e32838}
