name: apple-detector
crop: apple
architecture: lite
task: boxes
classes: [apple]
beneficial: []
input_pixels: 262144
inputs: []
valid_range: {}
data:
- {name: apple-orchard (the train part), credit: the Fuji-SfM set, licence: 'CC BY-NC-SA
    4.0, which is non-commercial'}
- {name: apple-defects (the train part), credit: GitHub user aabdurrauf, licence: none
    stated}
licence: AGPL-3.0, as it was trained with Ultralytics
scores:
  apple-orchard, apple: {labelled: 252, precision: 0.882, recall: 0.798, map50: 0.87,
    map50_95: 0.598}
notes: Also trained on renders. Outlines of whole fruit are model-labelled, by SAM.
command: greenhouse train apple ../shared/data/apple-orchard ../shared/data/apple-defects
  --credits models/apple-detector/credits.yaml --out models/apple-detector
sha256: {model.onnx: 1319b71b4c81e3296ab1a5d04423bc69acb2dd210027a1b92931f8a49039fe0a}
