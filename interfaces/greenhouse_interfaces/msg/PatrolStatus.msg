string patrol
string state   # idle, driving, aiming, capturing, folding, paused, finished, cancelled or failed
string stop
string reason
uint32 stops
uint32 stops_done
uint32 stops_failed
