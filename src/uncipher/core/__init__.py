"""What every layer needs: errors, files, the cache, compiled kernels, time limits."""
