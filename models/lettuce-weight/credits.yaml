- name: lettuce-clouds
  credit: >-
    Hemming, de Zwart, Elings, Bijlaard, van Marrewijk, Petropoulou (Wageningen, 2021),
    doi:10.4121/15023088.v1; clouds sampled from the depth images by Li Jinsong
  licence: CC BY 4.0
