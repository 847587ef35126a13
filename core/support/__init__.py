"""What every layer needs: errors, limits, arrays, frames, files, SIMD lanes and parallel jobs."""
