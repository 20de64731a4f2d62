"""One module a file format. `dispatch` chooses among them."""
