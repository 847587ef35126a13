"""What the user has corrected in a video, and the file that holds those corrections."""
