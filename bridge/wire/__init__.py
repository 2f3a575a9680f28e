"""What carries the messages: sockets, their keys, and delivery in order."""
