# The defaults. Keep them under /**, since several nodes must agree on each section.
/**:
  ros__parameters:
    robot: r1                   # its name in the records
    overlays: true              # keep a picture of what was found in each capture
    live: false                 # crops other than lettuce also watch the camera
    hardware:                   # docs/robot.md describes these
      base: scout_mini_omni     # or ranger_mini_v2, ranger_mini_v3, bunker, none
      can_port: can0
      lidar: n10p               # or none
      lidar_port: /dev/ttyUSB0
      camera: gemini_336l       # or gemini_335, d435i
      camera_serial: ""
      nav_camera_serial: ""     # of a Gemini 335 on the base, if there is one
      arm: true
      arm_plugin: ""            # its ros2_control hardware plug-in
      # x, y, z, roll, pitch, yaw. ROS needs a decimal point in each.
      camera_mount: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
      thermal_mount: [0.0, 0.05, 0.0, 0.0, 0.0, 0.0]
      head_mount: [0.0, 0.27, 1.9, 0.0, 1.05, 1.5708]  # on the base, when there is no arm
    survey:                     # what counts as seeing a slot well
      nearest: 0.7
      farthest: 1.27
      lowest_elevation_deg: 38.0
      plant_radius: 0.14
      plant_height: 0.2
      margin: 0.05              # along the aisle, for localisation error
      thermal_field_deg: [60.0, 50.0]  # 180.0 where there is no imager
    view:                       # in single mode
      distance: 1.0             # metres from the lens to the plant's middle
      elevation_deg: 40.0       # 0 is a side view
      slant_deg: 0.0            # along the aisle
    arm:
      elbow: either             # or left, or right
      folded: [0.6, -0.25, 2.65, -0.9, 0.0]
      crop_height: 0.3          # metres above a bench that the arm keeps out of
      clearance: 0.06
      settle_seconds: 0.5
      max_moves: 3
      tolerance: 0.003          # metres between the plant's middle and the aim point
    patrol:
      arrival_distance: 0.15    # further from the goal than this, a stop fails
      arrival_angle_deg: 10.0
      least_map_match: 0.5      # with less of its scan on the map, the robot will not set off
      low_battery: 0.2          # below this share, the patrol ends and the robot goes home
      low_voltage: 23.5         # the same, for a base that reports no charge
      patience: 30.0            # seconds for a part that does not answer to come back
      resume_within: 120.0      # seconds; a patrol cut off for longer comes back paused
    lettuce:                    # segmenter and weight_model name other model folders
      preset: default           # or paper
      min_score: 0.4
      mask_growth: 0.05
      cluster_radius: 0.02
      cluster_min_points: 10
      max_depth_noise: 0.008    # above it, no height or weight
      max_distance: 1.7
      threads: 0                # 0 is every core
    canopy:                     # in each of these, model names another model folder
      max_distance: 5.0         # of the row, where the site has none
      litres_per_m3: [0.1, 0.1, 0.1]  # for small, medium and large trees
    strawberry:
      min_score: 0.4
      half_ripe: [0.2, 0.6]     # red shares
    pests:
      min_score: 0.45
      finest_scale: 0.75        # large pictures are searched in tiles down to this; 0.0 is never
    apple:                      # segmenter names another segmenter
      min_score: 0.3
      least_diameter: [0.07, 0.065, 0.06]  # for extra, class_1 and class_2
      least_coloured: [0.5, 0.33, 0.0]
      most_damaged: [0.005, 0.01, 0.03]
      damaged_above: 0.03
      shape_index: [0.7, 1.15]  # outside it, a fruit is misshapen
      most_lopsided: 0.1
      most_hidden: 0.35
      least_pixels: 28
    sensors:
      optional_wait: 2.0        # seconds for the thermal and high-resolution pictures
      kelvin_per_count: 0.01
      kelvin_offset: 0.0
    timeouts:                   # seconds
      answer: 10.0
      drive: 300.0
      aim: 120.0
    sim:
      site: ""                  # what it builds, where that is not the robot's site
      seed: 0
      speed: 6.0                # of the clock, while the robot moves
      gazebo_speed: 1.0         # the most that Gazebo's clock runs at
      window: false
      navigator: true           # false leaves navigate_to_pose to Nav2
      localiser: true           # false leaves map to odom to AMCL or slam_toolbox
