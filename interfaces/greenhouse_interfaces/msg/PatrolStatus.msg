string patrol
string state   # idle, driving, aiming, capturing, folding, homing, waiting, paused, finished, cancelled or failed
string stop
string reason
uint32 stops
uint32 stops_done
uint32 stops_failed
float64 seconds_left  # 0 until a stop has shown how long one takes
