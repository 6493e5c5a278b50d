"""Pictures of scenes and scores, drawn with matplotlib."""
