"""A team's server, as seen from another machine."""
