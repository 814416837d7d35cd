# Cells are 2.5 cm, since a stop must be reached within 5 cm and a bench's leg is 4 cm wide.
/**:
  ros__parameters:
    odom_frame: odom
    map_frame: map
    base_frame: base_link
    scan_topic: scan
    resolution: 0.025
    max_laser_range: 12.0
    map_update_interval: 3.0
    minimum_time_interval: 0.2
    minimum_travel_distance: 0.25
    minimum_travel_heading: 0.25
    transform_publish_period: 0.05
    transform_timeout: 0.5
    enable_interactive_mode: false
    use_map_saver: false
    scan_buffer_size: 20
    correlation_search_space_dimension: 0.3
    correlation_search_space_smear_deviation: 0.03
    # Aisles look alike, so a loop is closed only near where odometry expects it.
    loop_search_maximum_distance: 1.5
    loop_search_space_dimension: 1.2
