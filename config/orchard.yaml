# The simulated orchard: `--site orchard`. Lengths are metres in the map frame.
name: orchard
aisle_width: 2.6        # clear between the crowns, so the rows are 5 m apart
home: [-1.5, -2.5, 0]
tree_rows:
  - {name: A, centre: [5.0, 0.0], length: 10.0, spacing: 2.5, tree_width: 2.4, aisle: right}
  - {name: B, centre: [5.0, 5.0], length: 10.0, spacing: 2.5, tree_width: 2.4, aisle: right}
  - {name: C, centre: [5.0, -5.0], length: 10.0, spacing: 2.5, tree_width: 2.4, aisle: left}
simulation:
  tree_size: [2.8, 5.8]  # height plus width
  fruit_a_tree: 24
  empty_share: 0.04
  localisation_error: [0.02, 0.3]
