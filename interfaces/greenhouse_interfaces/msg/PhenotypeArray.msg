# What one crop found in one capture. A crop that follows things over several captures sends
# each once, when it has passed, in a further message for the capture that showed it best.
std_msgs/Header header  # the capture's time, or zero when unknown
string source
string capture
string robot
string patrol
string stop             # the slot that the camera was aimed at
string crop
string error            # why the source could not be analysed; empty when it could
Phenotype[] phenotypes
