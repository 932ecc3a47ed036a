# The coefficients are Chowdhary's, taken second-hand from public scripts that cite that work.
# Other published variants differ.
help: "Wing rock with Chowdhary's coefficients: roll angle and roll rate, one aileron."
