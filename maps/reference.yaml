image: reference.pgm
mode: trinary
resolution: 0.05
origin: [-1.0, -3.25, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
