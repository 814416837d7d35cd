# The classes of the ATZD01 apricot set, which its authors give out on request. Copy this file
# into the folder of your own labelled pictures as data.yaml, and run `greenhouse train pests`.
host: apricot
names:
  0: mite
  1: bacterial_shot_hole
  2: gummosis
  3: scab
  4: brown_rot
  5: anthracnose
  6: carposina_sasakii
  7: aromia_bungii
  8: cnidocampa_flavescens
  9: hyphantria_cunea
  10: chilocorus_rubidus
beneficial: [chilocorus_rubidus]  # a ladybird that eats scale insects
