"""The manual, the examples, the demo and the layout."""
