name: apple-segmenter
crop: apple
architecture: edge-transformer
task: regions
classes: [skin, defect]
beneficial: []
input_pixels: 25600
inputs: []
valid_range: {}
data:
- {name: apple-orchard (the train part), credit: the Fuji-SfM set, licence: 'CC BY-NC-SA
    4.0, which is non-commercial'}
- {name: apple-defects (the train part), credit: GitHub user aabdurrauf, licence: none
    stated}
licence: Apache-2.0, within the terms of its data
scores:
  apple-defects, defect: {iou: 0.73, precision: 0.89, recall: 0.802, boundary_f: 0.619}
notes: Also trained on renders. Outlines of whole fruit are model-labelled, by SAM.
command: greenhouse train apple ../shared/data/apple-orchard ../shared/data/apple-defects
  --arch edge-transformer --credits models/apple-segmenter/credits.yaml --out models/apple-segmenter
sha256: {model.onnx: cbd45e778d57c5572c5b1cd58f148d93c8d19fd6e9cbdd4c36c16c8b6063afab}
