# A clause of a grower's notes goes to the subject whose examples are most like it. A word that
# starts like one of a subject's words counts in its favour.
frost:
  words: [frost, freez, froze]
  examples: [frost last night, temperature fell below zero overnight, blossom frozen and browned
      by cold, 'hard freeze at dawn, -3', ran the wind machines all night against frost]
hail:
  words: [hail]
  examples: [hailstorm hit the orchard, hail stones the size of peas, ice pellets in the thunderstorm
      dented the fruit, storm with ice]
wetness:
  words: [wet, rain, infection, damp, pour]
  examples: ['rain for days, leaves stayed wet', long leaf wetness period, scab infection period,
    'fog and drizzle, canopy dripping all day', heavy rain all week, very humid and damp, it poured
      for days]
heat:
  words: [heat, hot, sunburn, sunscald, scorch]
  examples: ['heat wave, very hot', 36 degrees and strong sun, sunburn on exposed fruit, scorching
      afternoon]
spray:
  words: [spray, fungicide, insecticide, captan, mancozeb, dithianon, sulphur, sulfur, copper,
    unspray]
  examples: [fungicide spray, sprayed captan against scab, the sprayer, cover spray application,
    spray round, insecticide treatment applied, nozzles blocked]
pollination:
  words: [bee, hive, pollinat]
  examples: [poor pollination, few bees flying during bloom, bees stayed in the hives, beehives
      arrived late]
drought:
  words: [drought, wilt, dry]
  examples: ['drought, soil very dry', irrigation pump failed, trees wilting from lack of water,
    drip lines blocked, 'water stress, leaves curling', 'ground cracking, soil moisture very low',
    'could not irrigate, no water']
pests:
  words: [moth, aphid, bird, wasp, sawfly, capsid, weevil]
  examples: [codling moth caught in traps over threshold, birds pecking the fruit, rosy aphid
      colonies, 'stink bugs, wasps and sawfly feeding on apples', caterpillars boring into fruit]
crop_load:
  words: [thin, overload]
  examples: ['very heavy crop, trees overloaded', too many fruitlets left after thinning, hand
      thinning, fruit set is too heavy]
bloom:
  words: [bloom]
  examples: [full bloom, first flowers open, trees in blossom, petal fall]
other:
  words: [net, insur, servic, lure, bought, ordered, paid]
  examples: [mowed the grass, pruned the trees, applied fertiliser, ordered picking bins, tractor
      serviced, started the harvest, mild pleasant weather, light shower, sunny and dry day, irrigated
      as usual, put up the hail nets, bought hail insurance, tested the frost fans, hung pheromone
      traps, took soil and leaf samples, meeting with the adviser, repaired the fence and trellis,
    herbicide on the weed strip, fruit looks good, staff and paperwork, cold store cleaned, ran
      the drip irrigation for some hours, serviced the machines and equipment, changed the lures
      in the traps, leaves dried off quickly, soil moisture is good]
good_pollination:
  words: [bee, hive, pollinat]
  examples: [bees are working well, many bees on the flowers]
