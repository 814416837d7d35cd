# The reference site. Lengths are metres in the map frame.
name: reference
aisle_width: 0.9
benches:
  - name: A
    centre: [4.0, 0.85]
    length: 6.0
    height: 1.0
    rows: 4
    spacing: 0.2
    aisle: right
    crop: lettuce
    planted: 2026-12-01
  - name: B
    centre: [4.0, -0.85]
    length: 6.0
    height: 1.0
    rows: 4
    spacing: 0.2
    aisle: left
    crop: lettuce
    planted: 2026-12-01
simulation:
  plant_width: [0.15, 0.26]
  empty_share: 0.04
  red_share: 0.3
