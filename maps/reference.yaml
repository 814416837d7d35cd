image: reference.pgm
mode: trinary
resolution: 0.025
origin: [-1.025, -3.225, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
