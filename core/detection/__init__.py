"""dlib's proposals, and the starts that they give."""
