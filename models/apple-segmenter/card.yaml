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
  apple-defects, defect: {iou: 0.772, precision: 0.9, recall: 0.844, boundary_f: 0.687}
notes: Also trained on renders. Outlines of whole fruit are model-labelled, by SAM.
command: greenhouse train apple ../shared/data/apple-orchard ../shared/data/apple-defects
  --arch edge-transformer --credits models/apple-segmenter/credits.yaml --out models/apple-segmenter
sha256: {model.onnx: 07968bccf126cb59f67378f4bb3c781c80c7da7e932a22b71f2dfa529c68f2ae}
