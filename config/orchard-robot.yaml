# A tracked base with a D435i on its mast, stood on end to take in whole trees, looking left.
/**:
  ros__parameters:
    hardware:
      base: bunker
      camera: d435i
      arm: false
      head_mount: [0.0, 0.0, 1.7, 1.5708, -0.13, 1.5708]
