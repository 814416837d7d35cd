- name: lettuce-rafts (the train half)
  credit: Swaroop, Cardenas (Ferrarezi Lab, University of Georgia)
  licence: none stated
- name: lettuce-photos/field (the first 45; people's boxes, model-labelled masks)
  credit: Barış Ulusoy
  licence: none stated
- name: lettuce-photos/side-view (7 photos; model-labelled boxes and masks)
  credit: Will Snook
  licence: CC BY-SA 4.0
- name: lettuce-photos/wageningen (4 photos; model-labelled boxes and masks)
  credit: >-
    Hemming, de Zwart, Elings, Bijlaard, van Marrewijk, Petropoulou (Wageningen, 2021),
    doi:10.4121/15023088.v1
  licence: CC BY 4.0
- name: strawberry-ripeness (the train half, as pictures with no lettuce)
  credit: Pastell, Lemsalu, Bloch (Luke, Finland), doi:10.5281/zenodo.6126677
  licence: CC BY 4.0
