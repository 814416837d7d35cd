- name: apple-orchard (the train part)
  credit: the Fuji-SfM set
  licence: CC BY-NC-SA 4.0, which is non-commercial
- name: apple-defects (the train part)
  credit: GitHub user aabdurrauf
  licence: none stated
- name: strawberry-ripeness (the train part, as pictures with no apples)
  credit: Pastell, Lemsalu, Bloch (Luke, Finland), doi:10.5281/zenodo.6126677
  licence: CC BY 4.0
- name: vine-canopy (the train part, as pictures with no apples)
  credit: Milella, Reina, Marani (CNR-STIIMA)
  licence: none stated; citation requested
