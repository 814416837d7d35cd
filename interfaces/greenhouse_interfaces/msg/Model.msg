string name
string version
