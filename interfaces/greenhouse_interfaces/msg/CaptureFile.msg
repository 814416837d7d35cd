# A capture folder, photo or point cloud that is whole on the robot's disk.
string path
float64 cloud_elevation_deg 90.0  # how steeply a lone point cloud was seen
string recording                  # the video or bag that it is a frame of, if any
bool last                         # nothing more of that recording, or of these captures, follows
