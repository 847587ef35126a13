"""The largest inputs that facefit accepts. Anything past them is refused at once."""

MAX_PIXELS = 150_000_000
MAX_IMAGE_BYTES = 1 << 30
MAX_ANNOTATION_BYTES = 512 << 20
MAX_MODEL_BYTES = 512 << 20
"""The most that a model's arrays may take up once they are unpacked."""
MAX_POINTS = 1000
MAX_COORDINATE = 1e6
MAX_REVIEWED_FRAMES = 1_000_000
MAX_FACES = 64
MAX_RATE = 10_000.0
"""The highest frame rate, in frames a second."""
