# A capture folder, photo or point cloud that is whole on the robot's disk.
string path
float64 cloud_elevation_deg 90.0  # how steeply a lone point cloud was seen
