"""Documents whole, with every field, for the jobs that hand them on."""
