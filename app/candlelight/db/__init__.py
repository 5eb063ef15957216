"""Tables, connections and the group-commit writer."""
