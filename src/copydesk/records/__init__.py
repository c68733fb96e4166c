"""The data that passes between the parts: documents, charters, manifests and edits."""
