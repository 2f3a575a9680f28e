"""What the recogniser needs of the pilot: the phraseology, and the traffic in radio words."""
