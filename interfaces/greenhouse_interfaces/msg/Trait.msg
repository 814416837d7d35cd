string name
float64 value  # SI; NaN when the value is a word
string text    # the word, such as a grade
string unit
float64 low    # with high, a 90 % interval; NaN when there is none
float64 high
