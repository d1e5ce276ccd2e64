"""`watch`: whether a repair in use still does its job, from the log of what users were shown."""
