# The defaults. Keep them under /**, since several nodes must agree on each section.
/**:
  ros__parameters:
    robot: r1                   # its name in the records
    overlays: true              # keep a picture of what was found in each capture
    view:
      distance: 1.0             # metres from the lens to the plant's middle
      elevation_deg: 40.0       # 0 is a side view
      slant_deg: 0.0            # along the aisle
    arm:
      elbow: either             # or left, or right
      folded: [0.6, -0.25, 2.7, -0.9, 0.0]
      crop_height: 0.3          # metres above a bench that the arm keeps out of
      clearance: 0.06
      settle_seconds: 0.5
      max_moves: 3
      tolerance: 0.003          # metres between the plant's middle and the aim point
    patrol:
      arrival_distance: 0.15    # further from the goal than this, a stop fails
      arrival_angle_deg: 10.0
    lettuce:                    # segmenter and weight_model name other model folders
      preset: default           # or paper
      min_score: 0.4
      mask_growth: 0.05
      cluster_radius: 0.02
      cluster_min_points: 10
      max_depth_noise: 0.008    # above it, no height or weight
      max_distance: 1.7
      threads: 0                # 0 is every core
    sensors:
      optional_wait: 2.0        # seconds for the thermal and high-resolution pictures
      kelvin_per_count: 0.01
      kelvin_offset: 0.0
    timeouts:                   # seconds
      answer: 10.0
      drive: 300.0
      aim: 120.0
    sim:
      seed: 0
      speed: 6.0                # of the clock, while the robot moves
      navigator: true           # false leaves navigate_to_pose to another server
