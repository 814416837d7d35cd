name: canopy-segmenter
crop: canopy
architecture: lite
task: regions
classes: [canopy, fruit]
beneficial: []
input_pixels: 147456
inputs: []
valid_range: {}
data:
- {name: vine-canopy (ECSD Vineyard Dataset; the train part), credit: 'Milella, Reina,
    Marani (CNR-STIIMA)', licence: none stated; citation requested}
licence: Apache-2.0, within the terms of its data
scores:
  vine-canopy, canopy: {iou: 0.932, precision: 0.954, recall: 0.976, boundary_f: 0.848}
notes: Also trained on renders.
command: greenhouse train canopy ../shared/data/vine-canopy --credits models/canopy/credits.yaml
  --out models/canopy
sha256: {model.onnx: bc04f991b522c71c47a0e6f3a0e9d147582319a2d13c4c5f1994206bec11c979}
