"""Programs built on the API. Each loads its extra only when it is used."""
