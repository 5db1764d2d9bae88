"""The desk: searching, deciding and exporting, for the local server and the notebook widget."""
