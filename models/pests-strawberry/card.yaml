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
- {name: lettuce-photos (as pictures with nothing to find), credit: 'Barış Ulusoy;
    Will Snook; Hemming and others (Wageningen), doi:10.4121/15023088.v1', licence: none
    stated; CC BY-SA 4.0; CC BY 4.0}
- {name: 'lettuce-rafts (the train half, as pictures with nothing to find)', credit: 'Swaroop,
    Cardenas (Ferrarezi Lab, University of Georgia)', licence: none stated}
licence: AGPL-3.0, as it was trained with Ultralytics
scores:
  strawberry-disease, angular_leafspot: {labelled: 28, precision: 0.875, recall: 0.75,
    map50: 0.765, map50_95: 0.413}
  strawberry-disease, anthracnose_fruit_rot: {labelled: 20, precision: 0.944, recall: 0.85,
    map50: 0.924, map50_95: 0.609}
  strawberry-disease, blossom_blight: {labelled: 19, precision: 0.864, recall: 1.0,
    map50: 1.0, map50_95: 0.75}
  strawberry-disease, gray_mold: {labelled: 34, precision: 0.95, recall: 0.559, map50: 0.659,
    map50_95: 0.291}
  strawberry-disease, leaf_spot: {labelled: 61, precision: 0.8, recall: 0.918, map50: 0.948,
    map50_95: 0.805}
  strawberry-disease, powdery_mildew_fruit: {labelled: 16, precision: 0.6, recall: 0.562,
    map50: 0.553, map50_95: 0.331}
  strawberry-disease, powdery_mildew_leaf: {labelled: 114, precision: 0.725, recall: 0.763,
    map50: 0.763, map50_95: 0.527}
  strawberry-disease, all: {labelled: 292, precision: 0.823, recall: 0.772, map50: 0.802,
    map50_95: 0.532}
command: greenhouse train pests ../shared/data/strawberry-disease --host strawberry
  --backgrounds ../shared/data/strawberry-ripeness/images/train --backgrounds ../shared/data/apple-orchard/images/train
  --backgrounds ../shared/data/lettuce-photos --backgrounds ../shared/data/lettuce-rafts/images/train
  --credits models/pests-strawberry/credits.yaml --out models/pests-strawberry
sha256: {model.onnx: 6f29508e3b907747c96e781ab6506bf7239ffdbf70ea5edc34dbae4cd1842d19}
