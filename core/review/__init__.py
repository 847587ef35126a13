"""What the user has corrected in a video, and what is known of the whole of one."""
