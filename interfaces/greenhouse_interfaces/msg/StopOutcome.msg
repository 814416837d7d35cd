string patrol
string stop
string outcome  # done, failed or cancelled
string reason
string[] captures
