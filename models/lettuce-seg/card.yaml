name: lettuce-seg
crop: lettuce
architecture: yolov8n-seg
classes: [lettuce]
input_pixels: 256000
inputs: []
valid_range:
  plant_pixels_at_input: [10.0, 450.0]
data:
- {name: lettuce-rafts (the train half), credit: 'Swaroop, Cardenas (Ferrarezi Lab,
    University of Georgia)', licence: none stated}
- {name: 'lettuce-photos/field (the first 45; people''s boxes, model-labelled masks)',
  credit: Barış Ulusoy, licence: none stated}
- {name: lettuce-photos/side-view (7 photos; model-labelled boxes and masks), credit: Will
    Snook, licence: CC BY-SA 4.0}
- {name: lettuce-photos/wageningen (4 photos; model-labelled boxes and masks), credit: 'Hemming,
    de Zwart, Elings, Bijlaard, van Marrewijk, Petropoulou (Wageningen, 2021), doi:10.4121/15023088.v1',
  licence: CC BY 4.0}
- {name: 'strawberry-ripeness (the train half, as pictures with no lettuce)', credit: 'Pastell,
    Lemsalu, Bloch (Luke, Finland), doi:10.5281/zenodo.6126677', licence: CC BY 4.0}
licence: AGPL-3.0, as it was trained with Ultralytics
scores:
  lettuce-rafts: {pictures: 26, plants: 894, scored: masks, map50: 1.0, map50_95: 0.83}
  field: {pictures: 22, plants: 22, scored: boxes, map50: 0.988, map50_95: 0.85}
notes: Also trained on renders. Masks made from boxes are model-labelled, by SAM.
command: greenhouse train lettuce ../shared/data/lettuce-rafts ../shared/data/lettuce-photos/field
  --extra ../shared/data/lettuce-photos models/lettuce-seg/model-labelled --backgrounds
  ../shared/data/strawberry-ripeness/images/train --credits models/lettuce-seg/credits.yaml
  --out models/lettuce-seg
sha256: {model-int8.onnx: 0a1a7e08dee8506d7a5e2796b625a6bce319eae33f602414fb96754387e4b3c8,
  model.onnx: e02ec6479521c2aeac2f9713bfb843fec9641de889f0caa13885ff290461c236}
