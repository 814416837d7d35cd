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
  strawberry-ripeness, unripe: {labelled: 129, precision: 0.619, recall: 0.643, map50: 0.611,
    map50_95: 0.325}
  strawberry-ripeness, ripe: {labelled: 303, precision: 0.889, recall: 0.845, map50: 0.881,
    map50_95: 0.476}
  strawberry-ripeness, all: {labelled: 432, precision: 0.754, recall: 0.744, map50: 0.746,
    map50_95: 0.401}
command: greenhouse train strawberry ../shared/data/strawberry-ripeness --credits
  models/strawberry/credits.yaml --out models/strawberry
sha256: {model.onnx: b038d465bdafd8b11d68088dad901c514f6a050ad1f9cdaaa47132a4dc0d3493}
