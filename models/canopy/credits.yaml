- name: vine-canopy (ECSD Vineyard Dataset; the train part)
  credit: Milella, Reina, Marani (CNR-STIIMA)
  licence: none stated; citation requested
