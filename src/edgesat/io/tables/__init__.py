"""Tables, and the layouts in which they can hold data. `meaning` chooses among those."""
