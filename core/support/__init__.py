"""What every layer needs: errors, limits, arrays, frames, files, kernels and parallel jobs."""
