# One plant in one capture. A trait that cannot be trusted is absent, and a flag says why.
uint32 index
string label
float64 score                 # NaN when no network found it
string slot                   # empty when unknown
int64 track -1
int32[<=4] box                # x0, y0, x1, y1 in pixels, or empty
geometry_msgs/Point position  # in frame; meaningless when frame is empty
string frame
Trait[] traits
string[] flags
Model[] models
string[] feature_names        # inputs for later models
float64[] features
