# A few ways to speak of each subject. A clause of a grower's notes goes to the one most like it.
frost: [frost last night, temperature fell below zero overnight, blossom frozen and browned by
    cold, 'hard freeze at dawn, -3', ran the wind machines all night against frost]
hail: [hailstorm hit the orchard, hail stones the size of peas, ice pellets in the thunderstorm
    dented the fruit]
wetness: ['rain for days, leaves stayed wet', long leaf wetness period, scab infection period,
  'fog and drizzle, canopy dripping all day', heavy rain all week, very humid and damp]
heat: ['heat wave, very hot', 36 degrees and strong sun, sunburn on exposed fruit, scorching afternoon]
spray: [fungicide spray, sprayed captan against scab, the sprayer, cover spray application, spray
    round, insecticide treatment applied]
pollination: [poor pollination, few bees flying during bloom, bees stayed in the hives, beehives
    arrived late]
drought: ['drought, soil very dry', irrigation pump failed, trees wilting from lack of water,
  drip lines blocked]
pests: [codling moth caught in traps over threshold, birds pecking the fruit, rosy aphid colonies,
  'stink bugs, wasps and sawfly feeding on apples', caterpillars boring into fruit]
crop_load: ['very heavy crop, trees overloaded', too many fruitlets left after thinning, hand
    thinning]
bloom: [full bloom, first flowers open, trees in blossom, petal fall]
other: [mowed the grass, pruned the trees, applied fertiliser, ordered picking bins, tractor serviced,
  started the harvest, mild pleasant weather, light shower, sunny and dry day, irrigated as usual,
  put up the hail nets, bought hail insurance, tested the frost fans, hung pheromone traps, bees
    are working well, took soil and leaf samples, meeting with the adviser, repaired the fence
    and trellis, herbicide on the weed strip, fruit looks good, staff and paperwork, cold store
    cleaned]
