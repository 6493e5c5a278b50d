"""Reading and writing files: media, scenes, DCASE labels, manifests and questions."""
