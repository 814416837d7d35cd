- name: strawberry-ripeness (the train part)
  credit: Pastell, Lemsalu, Bloch (Luke, Finland), doi:10.5281/zenodo.6126677
  licence: CC BY 4.0
