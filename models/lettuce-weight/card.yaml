name: lettuce-weight
crop: lettuce
architecture: de-bp
classes: [fresh_weight, dry_weight, leaf_area]
inputs: [distance, slant, crowding, size, major_ratio, minor_ratio, cover_side_ratio,
  heart_height_ratio, height_p15_ratio, height_p30_ratio, height_p50_ratio, height_p70_ratio,
  height_p90_ratio, height_p97_ratio, reach_0_ratio, reach_25_ratio, reach_50_ratio,
  reach_70_ratio, side_above_50_ratio, radius_above_50_ratio, side_above_70_ratio,
  radius_above_70_ratio, side_above_85_ratio, radius_above_85_ratio, roughness, colour_lightness_spread,
  colour_lightness_skew, colour_lightness_grain, colour_lightness_mottle, colour_lightness_outwards,
  colour_lightness_upwards, colour_lightness_on_ridges, colour_redness_mean, colour_redness_spread,
  colour_redness_skew, colour_redness_grain, colour_redness_mottle, colour_redness_outwards,
  colour_redness_upwards, colour_redness_on_ridges, colour_blueness_mean, colour_blueness_spread,
  colour_blueness_skew, colour_blueness_grain, colour_blueness_mottle, colour_blueness_outwards,
  colour_blueness_upwards, colour_blueness_on_ridges]
valid_range:
  elevation: [33.0, 90.0]
  distance: [0.65, 1.35]
  size: [0.039, 0.273]
  weighed_elevation: [75.208, 90.0]
data:
- {name: lettuce-clouds, credit: 'Hemming, de Zwart, Elings, Bijlaard, van Marrewijk,
    Petropoulou (Wageningen, 2021), doi:10.4121/15023088.v1; clouds sampled from the
    depth images by Li Jinsong', licence: CC BY 4.0}
licence: Apache-2.0
scores:
  plants: 326
  selection_rmse_g: {linear: 38.8, random-forest: 30.0, bpnn: 28.1, de-bp: 27.2, gaussian-process: 30.6}
command: greenhouse train lettuce ../shared/data/lettuce-clouds --credits models/lettuce-weight/credits.yaml
  --out models/lettuce-weight
sha256: {weights.npz: 277571c14b8e67e41031e89eb7ed167de666b1892c37503d17e5f4d23425688a}
