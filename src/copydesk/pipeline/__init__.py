"""The stages: `propose` goes from sources to a manifest, `apply` from decisions to the wiki."""
