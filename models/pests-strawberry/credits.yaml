- name: strawberry-disease (the train part)
  credit: Afzaal, Bhattarai, Pandeya, Lee, doi:10.3390/s21196565
  licence: CC BY 4.0 by a third party's listing; some photos come from the web
- name: strawberry-ripeness (the train part, as healthy plants)
  credit: Pastell, Lemsalu, Bloch (Luke, Finland), doi:10.5281/zenodo.6126677
  licence: CC BY 4.0
- name: apple-orchard (the train part, as pictures with nothing to find)
  credit: the Fuji-SfM set
  licence: CC BY-NC-SA 4.0, which is non-commercial
- name: lettuce-photos (as pictures with nothing to find)
  credit: Barış Ulusoy; Will Snook; Hemming and others (Wageningen), doi:10.4121/15023088.v1
  licence: none stated; CC BY-SA 4.0; CC BY 4.0
- name: lettuce-rafts (the train half, as pictures with nothing to find)
  credit: Swaroop, Cardenas (Ferrarezi Lab, University of Georgia)
  licence: none stated
